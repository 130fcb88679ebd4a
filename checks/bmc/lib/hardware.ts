// What a system that was found must have, by what its BMC says of it.
import type { Codes, Context, Finding, FindingWith, RedfishSystem } from '../../../src/built-in.js';
import { DISCS, METAL_HOSTS, type RedfishHost } from '../../../src/cluster/redfish.js';
import { canonicalMac } from '../../../src/util/macs.js';
import { unverified } from '../../shared/findings.js';
import { MINIMUM_SIZES } from '../../shared/sizes.js';
import { list } from '../../shared/words.js';
import { unlessUsed } from './redfish.js';

const HOUR_MS = 3_600_000;
const MOST_SKEW_MS = 2 * HOUR_MS;
/** Some BMCs take their modules' gibibytes for gigabytes, and convert them again. */
const MEMORY_SHORTFALL = 0.9;

const BY_HAND =
  "Look at each host's NICs and virtual media on its BMC's web page, since Redfish did not show them all.";

export const HARDWARE_CODES = {
  'no-virtual-media': 'fail',
  'boot-mode': 'fail',
  'foreign-mac': 'inconclusive',
  'too-small': 'inconclusive',
  'no-system-id': 'warn',
  'clock-skew': 'warn',
} satisfies Codes;

type Judge = (
  host: RedfishHost,
  system: RedfishSystem,
  locate: (path: string) => Finding['location'],
) => Omit<FindingWith<typeof HARDWARE_CODES>, 'target'> | Finding | false;

const systemId: Judge = ({ name, systemPath, bmcPath }, { path }, locate) =>
  !systemPath && {
    status: 'problem',
    code: 'no-system-id',
    location: locate(`${bmcPath}.address`),
    message: `The address of ${name} names no system.`,
    consequence: "Newer releases take the BMC's only system. Older ones need its path.",
    fix: `End the address in ${path}.`,
  };

const virtualMedia: Judge = ({ name, bmcPath }, { media }, locate) => {
  if (!media || media.items.some((type) => DISCS.includes(type))) return false;
  if (!media.isComplete)
    return unverified(
      name,
      "The BMC's virtual media could not all be read, as when it lacks a licence.",
      BY_HAND,
    );
  return {
    status: 'problem',
    code: 'no-virtual-media',
    location: locate(`${bmcPath}.address`),
    message: `${name} is to boot from virtual media, but its BMC has no virtual CD or DVD drive, under the system or its manager.`,
    consequence: 'The host cannot boot: "No suitable virtual media device found".',
    fix: 'Turn on virtual media in the BMC, which may need a licence or newer firmware. Or use redfish:// and a provisioning network.',
  };
};

const bootMac: Judge = ({ name, path, bootMACAddress = '' }, { macs }, locate) => {
  const mac = canonicalMac(bootMACAddress);
  if (!mac || macs.items.includes(mac)) return false;
  if (!macs.isComplete || macs.items.length === 0)
    return unverified(
      name,
      'The BMC does not show all its NICs, so bootMACAddress was not compared.',
      BY_HAND,
    );
  return {
    status: 'problem',
    code: 'foreign-mac',
    location: locate(`${path}.bootMACAddress`),
    message: `${name} is to boot from ${mac}, but its BMC lists only ${list(macs.items, 12)}.`,
    consequence: 'The machine that boots is not recognised as this host, and inspection times out.',
    fix: "Correct the MAC, or the BMC's address. Many BMCs leave out add-in cards: if it is on one, waive this.",
  };
};

const size: Judge = ({ name, path, role }, { memoryGiB = Infinity, processors = Infinity }, locate) => {
  const kind = role === 'master' ? role : 'worker';
  const { cpus, memory } = MINIMUM_SIZES[kind];
  const has = [
    ...(memoryGiB * 1024 < memory * MEMORY_SHORTFALL ? [`${memoryGiB} GiB of memory`] : []),
    ...(processors < cpus ? [`${processors} logical processor${processors === 1 ? '' : 's'}`] : []),
  ];
  return (
    has.length > 0 && {
      status: 'problem',
      code: 'too-small',
      location: locate(path),
      message: `${name} has only ${list(has)}, by what its BMC says.`,
      consequence: 'Pods stay pending, and operators never become available.',
      fix: `Give a ${kind} at least ${memory / 1024} GiB and ${cpus} logical processors.`,
    }
  );
};

const clock: Judge = ({ name, bmcPath }, { clockAheadMs = 0 }, locate) =>
  Math.abs(clockAheadMs) >= MOST_SKEW_MS && {
    status: 'problem',
    code: 'clock-skew',
    location: locate(bmcPath),
    message: `The BMC of ${name} is ${Math.round(Math.abs(clockAheadMs) / HOUR_MS)} hours ${clockAheadMs > 0 ? 'ahead of' : 'behind'} this host.`,
    consequence:
      "Most installs finish. Some BMCs refuse the boot image's new certificate, or pass their time on to the host.",
    fix: "Set the BMC's time and time zone, or give it an NTP server.",
  };

const bootMode: Judge = ({ name, path, section, bootMode: mode }, { bootModes }, locate) => {
  const wanted = mode === 'legacy' ? 'Legacy' : 'UEFI';
  return (
    section === METAL_HOSTS &&
    bootModes.length > 0 &&
    !bootModes.includes(wanted) && {
      status: 'problem',
      code: 'boot-mode',
      location: locate(`${path}.bootMode`),
      message: `${name} is to boot in ${wanted} mode, but its BMC offers only ${list(bootModes)}.`,
      consequence: 'Ironic cannot set the boot mode, and provisioning stops.',
      fix: `Set bootMode: ${wanted === 'UEFI' ? 'legacy' : 'UEFI'}, or turn on ${wanted} boot in the firmware.`,
    }
  );
};

export function checkHardware(context: Context, host: RedfishHost, system: RedfishSystem): Finding[] {
  return [systemId, virtualMedia, bootMac, size, clock, bootMode].flatMap((judge) => {
    const finding = judge(host, system, (path) => context.install.locate(path));
    // A machine that is too small is so however it boots.
    const survivable = judge === size ? undefined : unlessUsed(context, host);
    return finding ? { ...finding, target: host.name, survivable } : [];
  });
}

export function summaryOf({ model = 'Unknown model', powerState, memoryGiB, macs }: RedfishSystem): string {
  const facts = [
    model,
    powerState && `power ${powerState}`,
    memoryGiB && `${memoryGiB} GiB`,
    macs.items.length > 0 && `MACs ${macs.items.join(' ')}`,
  ];
  return `${facts.filter(Boolean).join(', ')}.`;
}
