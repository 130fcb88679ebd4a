import type {
  BuiltInCheck,
  Codes,
  Context,
  Finding,
  FindingBody,
  NameRecord,
} from '../../../src/built-in.js';
import { isClusterFamily } from '../../../src/cluster/families.js';
import { recordType } from '../../../src/formats/dns-records.js';
import { severityOf } from '../../../src/results/severity.js';
import { familyOf } from '../../../src/util/addresses.js';
import { distinct } from '../../../src/util/lists.js';
import { dig } from '../../shared/commands.js';
import { nameserverCauses } from '../../shared/dhcp/causes.js';
import {
  digFor,
  DNS_CODES,
  dnsDownFinding,
  dnsEvidence,
  missesIn,
  NO_DOMAIN,
  notLookedUp,
  ptrRecordFix,
  recordsFix,
} from '../../shared/dns.js';
import { hasMiss, ptrMissFinding } from '../../shared/dns-miss.js';
import { list } from '../../shared/words.js';
import {
  disagreement,
  installerDiffers,
  loopback,
  missing,
  notExpected,
  type Judge,
} from './record-faults.js';
import { gatherViews } from './record-views.js';

const foreignFamily: Judge = ({ context, target, views }) => {
  const view = views.find(({ values, usable }) => values.length > usable.length);
  const foreign = view?.values.filter((address) => !isClusterFamily(context.cluster, address)) ?? [];
  if (!view || !foreign[0]) return undefined;
  const type = recordType(foreign[0]);
  return {
    status: 'problem',
    code: 'foreign-family',
    vantage: 'node',
    message: `${target} also points to ${list(foreign)}, but the cluster has no IPv${familyOf(foreign[0])}.`,
    consequence: 'A client that tries that address first may stall before it turns to the other.',
    fix: `Remove the ${type} record, unless a balancer serves that address.`,
    reproduce: dig(view.nameserver, view.name, type),
  };
};

const noPrimaryFamily: Judge = ({ context, record, target, views }) => {
  const { families } = context.cluster.networks;
  const expected = record.addresses.filter((address) => familyOf(address) === families[0]);
  const view = views.find(({ usable }) => !usable.some((address) => familyOf(address) === families[0]));
  if (families.length < 2 || expected.length === 0 || !view) return undefined;
  return {
    status: 'problem',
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
  const lacking = pointers.filter(({ pointer }) => missesIn(pointer.answers).length > 0);
  const misses = missesIn(lacking[0]?.pointer.answers ?? []);
  if (!hasMiss(misses))
    return notLookedUp(
      target,
      pointers.flatMap(({ pointer }) => pointer.answers),
    );
  return {
    ...ptrMissFinding({
      addresses: lacking.map(({ address }) => address),
      owner: target,
      misses,
      addRecords: lacking.map(({ address }) => ptrRecordFix(address, target)).join('\n'),
    }),
    consequence: 'The documentation asks for a PTR record, though an install usually works without one.',
    dependsOn: nameserverCauses(context, 'wrong-nameserver'),
  };
};

/** In the order of cause and effect. */
const JUDGES = [
  missing,
  loopback,
  notExpected,
  disagreement,
  installerDiffers,
  foreignFamily,
  noPrimaryFamily,
  noPointer,
];

const CODES: Codes = {
  ...DNS_CODES,
  [NO_DOMAIN.code]: 'fail',
  'hosts-file-only': 'fail',
  'not-a-wildcard': 'fail',
  loopback: 'fail',
  'wrong-address': 'fail',
  'servers-disagree': 'fail',
  'hosts-file-override': 'fail',
  'installer-cannot-resolve': 'fail',
  'foreign-family': 'warn',
  'no-primary-family': 'warn',
  'no-ptr': 'warn',
};

async function checkRecord(context: Context, record: NameRecord, target: string): Promise<Finding[]> {
  const seen = await gatherViews(context, record, target);
  if (!seen) return [dnsDownFinding(target)];
  const base = { target, location: record.location, evidence: seen.resolutions.flatMap(dnsEvidence) };
  const findings: FindingBody[] = [];
  for (const judge of JUDGES) {
    const finding = await judge(seen);
    if (finding) findings.push(finding);
    // One cause, one failure: once the record is missing or wrong, the rest follows from that.
    const isFatal = finding?.status === 'problem' && severityOf(CODES, finding) !== 'warn';
    if (finding && (isFatal || judge === missing)) return [{ ...base, ...finding }];
  }
  if (findings.length > 0) return findings.map((finding) => ({ ...base, ...finding }));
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

/** The working parts of the check of one of the cluster's own records. */
export function clusterRecord(kind: NameRecord['kind']): Pick<BuiltInCheck, 'codes' | 'skip' | 'run'> {
  return {
    codes: CODES,
    skip({ cluster, flows }) {
      if (cluster.balancer === 'cloud') return 'The installer creates this record.';
      if (cluster.domain === '' || flows.names.some((record) => record.kind === kind)) return undefined;
      return 'The nodes serve this name themselves.';
    },
    run(context) {
      const record = context.flows.names.find((each) => each.kind === kind);
      return record?.name ? checkRecord(context, record, record.name) : [NO_DOMAIN];
    },
  };
}
