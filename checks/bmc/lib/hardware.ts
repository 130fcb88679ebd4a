// What a system that was found must have, by what its BMC says of it.
import type { FindingBody, RedfishSystem } from '../../../src/built-in.js';
import { canonicalMac } from '../../../src/model/macs.js';
import { DISCS, METAL_HOSTS, type RedfishHost } from '../../../src/model/redfish.js';
import { MINIMUM } from '../../shared/sizes.js';
import { list } from '../../shared/words.js';
import { unverified } from './redfish.js';

const HOUR_MS = 3_600_000;
const MOST_SKEW_MS = 2 * HOUR_MS;
/** Some BMCs take their modules' gibibytes for gigabytes, and convert them again. */
const MEMORY_SHORTFALL = 0.9;

/** `at` is the path in the config that it is about. */
export type Flaw = FindingBody & { at?: string };
type Judge = (host: RedfishHost, system: RedfishSystem) => Flaw | false;

const systemId: Judge = ({ name, systemPath, bmcPath }, { path }) =>
  !systemPath && {
    status: 'warn',
    code: 'no-system-id',
    at: `${bmcPath}.address`,
    message: `The address of ${name} names no system. Only newer releases then take the BMC's only one.`,
    fix: `End the address in ${path}.`,
  };

const virtualMedia: Judge = ({ name, bmcPath }, { media }) => {
  if (!media || media.items.some((type) => DISCS.includes(type))) return false;
  if (!media.isWhole)
    return unverified("The BMC's virtual media could not all be read; look at its licence.");
  return {
    status: 'problem',
    code: 'no-virtual-media',
    at: `${bmcPath}.address`,
    message: `${name} is to boot from virtual media, but its BMC has no virtual CD or DVD drive, under the system or its manager.`,
    consequence: 'The host cannot boot: "No suitable virtual media device found".',
    fix: 'Turn on virtual media in the BMC, which may need a licence or newer firmware. Or use redfish:// and a provisioning network.',
  };
};

const bootMac: Judge = ({ name, path, bootMACAddress = '' }, { macs }) => {
  const mac = canonicalMac(bootMACAddress);
  if (!mac || macs.items.includes(mac)) return false;
  if (!macs.isWhole || macs.items.length === 0)
    return unverified("The BMC does not show all its NICs; compare bootMACAddress with the host's by hand.");
  return {
    status: 'warn',
    code: 'foreign-mac',
    at: `${path}.bootMACAddress`,
    message: `${name} is to boot from ${mac}, but its BMC lists only ${list(macs.items, 12)}.`,
    consequence: 'The machine that boots is not recognised as this host, and inspection times out.',
    fix: `Correct the MAC of ${name}, or its BMC's address. Many BMCs leave out add-in cards: if it is on one, waive this.`,
  };
};

const size: Judge = ({ name, path, role }, { memoryGiB = Infinity, processors = Infinity }) => {
  const kind = role === 'master' ? role : 'worker';
  const { cpus, memory } = MINIMUM[kind];
  const has = [
    ...(memoryGiB * 1024 < memory * MEMORY_SHORTFALL ? [`${memoryGiB} GiB of memory`] : []),
    ...(processors < cpus ? [`${processors} logical processor${processors === 1 ? '' : 's'}`] : []),
  ];
  return (
    has.length > 0 && {
      status: 'warn',
      code: 'too-small',
      at: path,
      message: `${name} has only ${list(has)}.`,
      consequence: 'Pods stay pending, and operators never become available.',
      fix: `Give a ${kind} at least ${memory / 1024} GiB and ${cpus} logical processors.`,
    }
  );
};

const clock: Judge = ({ name, bmcPath }, { clockAheadMs = 0 }) =>
  Math.abs(clockAheadMs) >= MOST_SKEW_MS && {
    status: 'warn',
    code: 'clock-skew',
    at: bmcPath,
    message: `The BMC of ${name} is ${Math.round(Math.abs(clockAheadMs) / HOUR_MS)} hours ${clockAheadMs > 0 ? 'ahead of' : 'behind'} this host.`,
    consequence: "The BMC may refuse the boot image's new certificate, and may pass its time on to the host.",
    fix: "Set the BMC's time and time zone, or give it an NTP server.",
  };

const bootMode: Judge = ({ name, path, section, bootMode: mode }, { bootModes }) => {
  const wanted = mode === 'legacy' ? 'Legacy' : 'UEFI';
  return (
    section === METAL_HOSTS &&
    bootModes.length > 0 &&
    !bootModes.includes(wanted) && {
      status: 'warn',
      code: 'boot-mode',
      at: `${path}.bootMode`,
      message: `${name} is to boot in ${wanted} mode, but its BMC offers only ${list(bootModes)}.`,
      consequence: 'Ironic cannot set the boot mode, and provisioning stops.',
      fix: `Set bootMode: ${wanted === 'UEFI' ? 'legacy' : 'UEFI'}, or turn on ${wanted} boot in the firmware.`,
    }
  );
};

export const HARDWARE_CODES = [
  'no-system-id',
  'no-virtual-media',
  'foreign-mac',
  'too-small',
  'clock-skew',
  'boot-mode',
];

export function flawsOf(host: RedfishHost, system: RedfishSystem): Flaw[] {
  return [systemId, virtualMedia, bootMac, size, clock, bootMode].flatMap(
    (judge) => judge(host, system) || [],
  );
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
