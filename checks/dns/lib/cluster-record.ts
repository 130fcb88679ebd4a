import { isIP } from 'node:net';
import type { BuiltInCheck, Context, Finding, NameRecord, FindingBody } from '../../../src/built-in.js';
import { distinct } from '../../../src/model/lists.js';
import { dig } from '../../shared/commands.js';
import { digFor, dnsEvidence, dnsIsDown, pointerFix, recordsFix } from '../../shared/dns.js';
import {
  disagreement,
  installerDiffers,
  loopback,
  missing,
  notExpected,
  type Judge,
} from './record-judges.js';
import { gatherViews, isClusterFamily } from './record-views.js';
import { list } from '../../shared/words.js';

const foreignFamily: Judge = ({ context, target, views }) => {
  const view = views.find(({ values, usable }) => values.length > usable.length);
  const foreign = view?.values.filter((address) => !isClusterFamily(context, address)) ?? [];
  if (!view || !foreign[0]) return undefined;
  const type = isIP(foreign[0]) === 6 ? 'AAAA' : 'A';
  return {
    status: 'warn',
    code: 'foreign-family',
    vantage: 'node',
    message: `${target} also points to ${list(foreign)}, but the cluster has no IPv${isIP(foreign[0])}.`,
    consequence: 'A client that tries that address first stalls or fails.',
    fix: `Remove the ${type} record, unless a balancer serves that address.`,
    reproduce: dig(view.nameserver, view.name, type),
  };
};

const noPrimaryFamily: Judge = ({ context, record, target, views }) => {
  const { families } = context.cluster.networks;
  const expected = record.addresses.filter((address) => isIP(address) === families[0]);
  const view = views.find(({ usable }) => !usable.some((address) => isIP(address) === families[0]));
  if (families.length < 2 || expected.length === 0 || !view) return undefined;
  return {
    status: 'warn',
    code: 'no-primary-family',
    vantage: 'node',
    message: `${target} does not point to ${list(expected)} on ${view.nameserver.label}, although IPv${families[0]} is the cluster's first family.`,
    consequence: 'A client that has only that family cannot reach it.',
    fix: recordsFix(target, expected, 'address'),
    reproduce: digFor(context, view, view.name.replace(context.site.randomLabel, 'any-name')),
  };
};

const noPointer: Judge = async ({ context, record, target, views }) => {
  const { probes, cluster } = context;
  if (!record.reverse) return undefined;
  // One address behind both API names gets one warning.
  const covered =
    record.kind === 'api-int' ? (await probes.node.resolve(`api.${cluster.domain}`)).addresses : [];
  const addresses = distinct(views.flatMap(({ usable }) => usable)).filter(
    (address) => !covered.includes(address),
  );
  const pointers = await Promise.all(
    addresses.map(async (address) => ({ address, pointer: await probes.dns.reverse(address) })),
  );
  const lacking = pointers.filter(({ pointer }) => pointer.answers.some(({ values }) => values.length === 0));
  const asked = lacking[0]?.pointer.answers.find(({ values }) => values.length === 0);
  if (!lacking[0] || !asked) return undefined;
  return {
    status: 'warn',
    code: 'no-ptr',
    vantage: 'node',
    message: `Nameserver ${asked.nameserver.label} has no PTR record for ${list(lacking.map(({ address }) => address))}, where ${target} points.`,
    consequence: 'The documentation asks for one, though an install usually does without.',
    fix: lacking.map(({ address, pointer }) => pointerFix(pointer, address, target)).join('\n'),
    reproduce: dig(asked.nameserver, lacking[0].address),
  };
};

async function judgeRecord(context: Context, record: NameRecord, target: string): Promise<Finding[]> {
  const seen = await gatherViews(context, record, target);
  if (!seen) return [dnsIsDown(target)];
  const base = { target, location: record.location, evidence: seen.resolutions.flatMap(dnsEvidence) };
  const faults: FindingBody[] = [];
  for (const judge of [
    missing,
    loopback,
    notExpected,
    disagreement,
    installerDiffers,
    foreignFamily,
    noPrimaryFamily,
    noPointer,
  ]) {
    const fault = await judge(seen);
    if (fault) faults.push(fault);
    // One cause, one failure: once the record is missing or wrong, the rest follows from that.
    if (fault && (fault.status === 'fail' || judge === missing)) return [{ ...base, ...fault }];
  }
  if (faults.length > 0) return faults.map((fault) => ({ ...base, ...fault }));
  const addresses = distinct(seen.views.flatMap(({ usable }) => usable));
  return [
    {
      ...base,
      status: 'pass',
      vantage: 'node',
      message: `Resolves to ${list(addresses)} on every nameserver.`,
    },
  ];
}

/** Stands in for whatever needs the cluster's domain when the config does not give a usable one. */
export const NO_DOMAIN: Finding = {
  status: 'fail',
  target: 'baseDomain',
  code: 'no-cluster-domain',
  message: 'metadata.name and baseDomain do not make a DNS name, so there is nothing to look up.',
  dependsOn: [{ check: 'config.names' }, { check: 'config.fields' }],
};

/** The working parts of the check of one of the cluster's own records. */
export function clusterRecord(kind: NameRecord['kind']): Pick<BuiltInCheck, 'skip' | 'run'> {
  return {
    skip({ cluster, flows }) {
      if (cluster.balancer === 'cloud') return 'The installer creates this record.';
      if (cluster.domain === '' || flows.names.some((record) => record.kind === kind)) return undefined;
      return 'The nodes serve this name themselves.';
    },
    run(context) {
      const record = context.flows.names.find((each) => each.kind === kind);
      return record?.name ? judgeRecord(context, record, record.name) : [NO_DOMAIN];
    },
  };
}
