// What a release has promised. A name may be added to these lists, and never taken from them.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { loadBuiltInChecks } from '../../checks/index.ts';
import manifest from '../../package.json' with { type: 'json' };
import { publicDeclarations, snapshot, SNAPSHOT_PATH, typesFile } from '../../scripts/public-types.js';
import { createProgram } from '../../src/cli/program.ts';
import { SETTINGS } from '../../src/input/settings-rules.ts';

const CHECK_IDS = `
  config.fields config.names config.networks config.machine-network config.address-clash config.proxy
  config.credentials config.trust-bundle config.machines dir.state dns.servers dns.api dns.api-int
  dns.apps dns.wildcard dns.nodes dns.zone lb.api lb.machine-config lb.ingress lb.backends vip.free
  proxy.connect proxy.no-proxy proxy.shell proxy.manifest egress.hosts egress.endpoints registry.mirror
  registry.auth registry.release vsphere.dns vsphere.connect vsphere.login vsphere.esxi vsphere.inventory
  vsphere.privileges vsphere.version bmc.reach nutanix.prism time.clock`;
const SETTINGS_KEYS = `
  $schema nameservers searchDomains ntpServers method openshiftVersion releaseImage plugins
  nodes.name nodes.address nodes.role loadBalancer.api loadBalancer.ingress loadBalancer.whenEmpty
  endpoints.url endpoints.why waivers.check waivers.target waivers.reason waivers.expires`;
const INPUT_FLAGS = `--dir --config --nameserver --method=upi --method=ipi --method=agent
  --openshift-version --release-image --installer`;
const FLAGS = {
  check: `${INPUT_FLAGS} --output --only --skip --offline --strict --timeout --wait --via --verbose
    --format=text --format=json --format=junit --format=markdown --format=html`,
  plan: `${INPUT_FLAGS} --output
    --format=text --format=markdown --format=json --format=csv --format=bind --format=dnsmasq --format=haproxy`,
  route: INPUT_FLAGS,
  explain: '--dir --config --log',
  listen: '--address --duration',
};

const PLUGIN = `
import { defineCheck, preflight, type CheckContext, type Finding, type Report } from 'ocp-preflight';
// @ts-expect-error The exports need this type, but it is not one of them.
import type { Shaped } from 'ocp-preflight';

async function run({ cluster, probes }: CheckContext): Promise<Finding[]> {
  const baseDomain: string | undefined = cluster.config.baseDomain;
  // @ts-expect-error The config has no such field.
  cluster.config.baseDomian;
  return [{ status: 'pass', target: baseDomain ?? cluster.domain, message: await probes.node.tcp('192.0.2.1', 1) }];
}
export default defineCheck({ id: 'site.rule', title: 'A rule', run });
// @ts-expect-error A finding has no such status.
defineCheck({ id: 'site.bad', title: '', run: () => [{ status: 'fine', target: '', message: '' }] });
export const report: Promise<Report> = preflight({ offline: true, signal: AbortSignal.abort() });
`;

function assertKept(released, present) {
  const lost = released
    .trim()
    .split(/\s+/)
    .filter((name) => !present.includes(name));
  assert.deepEqual(lost, []);
}

describe('the public types', () => {
  let declarations;
  const project = mkdtempSync(join(tmpdir(), 'plugin-'));
  before(() => (declarations = publicDeclarations()));
  after(() => rmSync(project, { recursive: true }));

  it('change only when `npm run api:accept` announces it', () => {
    assert.equal(snapshot(declarations), readFileSync(SNAPSHOT_PATH, 'utf8'));
  });

  it('compile a plugin that has no other package installed', () => {
    const files = {
      'plugin.mts': PLUGIN,
      'node_modules/ocp-preflight/package.json': JSON.stringify(manifest),
      [`node_modules/ocp-preflight/${manifest.types}`]: typesFile(declarations),
    };
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(project, name)), { recursive: true });
      writeFileSync(join(project, name), text);
    }
    const program = ts.createProgram([join(project, 'plugin.mts')], {
      strict: true,
      module: ts.ModuleKind.NodeNext,
      target: ts.ScriptTarget.ES2022,
      types: [],
      skipDefaultLibCheck: true,
    });
    assert.equal(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), ts.createCompilerHost({})), '');
  });
});

describe('what was released still exists:', () => {
  it('each check id', async () => {
    const ids = (await loadBuiltInChecks()).map(({ id }) => id);
    assertKept(CHECK_IDS, ids);
  });

  it('each key of the settings', () => {
    const keys = Object.entries(SETTINGS).flatMap(([key, shape]) => {
      const [fields] = [shape].flat();
      return typeof fields === 'string' ? key : Object.keys(fields).map((field) => `${key}.${field}`);
    });
    assertKept(SETTINGS_KEYS, keys);
  });

  for (const [name, released] of Object.entries(FLAGS)) {
    it(`each flag of ${name}`, () => {
      const { options } = createProgram().commands.find((command) => command.name() === name);
      const flags = options.flatMap(
        ({ long, argChoices }) => argChoices?.map((choice) => `${long}=${choice}`) ?? long,
      );
      assertKept(released, flags);
    });
  }
});
