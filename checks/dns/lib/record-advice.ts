// What a finding about one of the cluster's own records tells the user: how to fix it, and whether it can wait.
import { isClusterFamily } from '../../../src/cluster/families.js';
import { leadsToSelf } from '../../../src/util/addresses.js';
import { distinct } from '../../../src/util/lists.js';
import { recordsFix } from '../../shared/dns.js';
import type { RecordLookups } from './record-lookups.js';

/** Why the install finishes although the nodes' DNS servers get this record wrong. Undefined if it does not. */
export function whyInstallSurvives({ context, record }: RecordLookups): string | undefined {
  if (record.need.node === 'required') return undefined;
  if (context.cluster.method !== 'agent')
    return 'The record can be fixed while the install runs, but is needed before the install ends.';
  return record.kind === 'apps'
    ? 'The nodes resolve this name themselves, but users cannot open the console or log in.'
    : 'The nodes resolve this name themselves, but other clients cannot use the name.';
}

/** The lines to paste. `guess` is used when the inputs do not say where the record must point. */
export function clusterRecordFix(lookups: RecordLookups, guess: string[], verb?: string): string {
  const { record, target, context } = lookups;
  const addresses =
    record.addresses.length > 0
      ? record.addresses
      : guess.filter((address) => !leadsToSelf(address) && isClusterFamily(context.cluster, address));
  const placeholder = record.kind === 'apps' ? 'ingress address' : 'API address';
  return recordsFix(target, distinct(addresses), placeholder, verb);
}
