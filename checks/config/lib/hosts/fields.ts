// The rules of config.hosts for each host's own fields: MACs, names and the root device.
import { itemsAt } from '../../../../src/config/paths.js';
import { releasesWith } from '../../../../src/config/releases.js';
import { canonicalMac } from '../../../../src/util/macs.js';
import { isLocalhost, isSubdomain } from '../../../../src/util/names.js';
import { isUsersOwnFile } from '../../../shared/state-file.js';
import { BAREMETAL, macProblem } from '../baremetal/common.js';
import { isAgent, isNotAgent } from '../conditions.js';
import { eachText, required } from '../finders.js';
import type { Row, Rule } from '../rules.js';
import { eachHostField, isInAgentConfig, repeatedFields, type HostListContext } from './listed-hosts.js';

const MAC_FIX = 'Write the six octets with colons, as in 00:00:5e:00:53:01.';
const NEEDS_COLONS = 'must be written with colons';
const AGENT_HOST_NAME = /^[a-z\d][a-z\d-]*(\.[a-z\d-]+)*$/;
const PARTITION = /^\/dev\/((s|v|xv)d[a-z]+\d+|nvme\d+n\d+p\d+|disk\/by-path\/.*-part\d+)$/;
const MAX_NAME_LENGTH = 63;

function isInUsersAgentConfig(context: HostListContext): boolean {
  return isInAgentConfig(context) && isUsersOwnFile(context);
}

const MAC_RULES: Rule<HostListContext>[] = [
  {
    code: 'bad-mac',
    source: 'installer: validateHostInterfaces',
    // The installer passes a boot MAC on unread, unless it is all that identifies an agent host.
    uncertainty: (context) =>
      !isInAgentConfig(context) &&
      (!isAgent(context) || context.hosts.some((host) => host.networkConfig)) &&
      'The installer passes it on unread, and the host may be found without it.',
    fix: MAC_FIX,
    find: eachHostField('macs', macProblem),
  },
  {
    code: 'bad-mac',
    source: 'installer: validateMacInterfaceTable',
    releases: releasesWith('agent: MACs need colons'),
    fix: MAC_FIX,
    when: isInUsersAgentConfig,
    find: eachHostField(
      'macs',
      (mac, { networkConfig }) => networkConfig && !mac.includes(':') && NEEDS_COLONS,
    ),
  },
  {
    code: 'bad-mac',
    source: 'assisted-service: findByMAC',
    uncertainty: 'The machine may work without the settings in its entry.',
    consequence: 'No machine matches this entry.',
    fix: MAC_FIX,
    find: eachHostField('macs', (mac) => !mac.includes(':') && NEEDS_COLONS),
  },
  {
    code: 'duplicate',
    source: 'installer: validateHostInterfaces, validateHostsBase',
    fix: 'Give each interface its own MAC.',
    find: ({ hosts }) =>
      repeatedFields(
        hosts.flatMap(({ macs }) => macs),
        (mac) => canonicalMac(mac) ?? mac,
      ),
  },
];

const NAME_RULES: Rule<HostListContext>[] = [
  {
    code: 'bad-name',
    source: 'assisted-service: ValidateHostname; assisted-installer-agent: processInventory',
    uncertainty: 'The agent on the host may first generate another name.',
    consequence: 'The host is refused after it has booted.',
    fix: 'Rename the host.',
    when: isAgent,
    find: eachHostField('name', (name) => isLocalhost(name) && `is ${name}, which assisted-service forbids`),
  },
  {
    code: 'bad-name',
    source: 'installer: validateHostsName',
    fix: 'Rename the host.',
    when: isNotAgent,
    find: eachHostField(
      'name',
      (name) =>
        !isSubdomain(name) &&
        'may contain only lower-case letters, digits, dots and hyphens, and each part must begin and end with a letter or digit',
    ),
  },
  {
    code: 'bad-name',
    source: 'assisted-service: ValidateHostname',
    consequence: 'The image is built, but the host is refused after it has booted.',
    fix: 'Rename the host.',
    when: isAgent,
    find: eachHostField('name', (name) => {
      if (name.length > MAX_NAME_LENGTH) return `is longer than ${MAX_NAME_LENGTH} characters`;
      return (
        !AGENT_HOST_NAME.test(name) &&
        'may contain only lower-case letters, digits, hyphens and dots between them, and must begin with a letter or digit'
      );
    }),
  },
  {
    code: 'duplicate',
    source: 'installer: validateHostsBase; assisted-service: isHostnameUnique',
    fix: 'Give each host its own name.',
    find: ({ hosts }) => repeatedFields(hosts.map(({ name }) => name)),
  },
];

export const HOST_RULES: Row<HostListContext>[] = [
  {
    code: 'missing',
    source: 'installer: validateHostInterfaces',
    fix: 'List at least one interface for each host, each with its name and macAddress.',
    when: isInAgentConfig,
    find: required(['agent:hosts[].interfaces', 'agent:hosts[].interfaces[].macAddress']),
  },
  {
    code: 'missing',
    source: 'installer: validateHostsBase, getInstallConfigDefaults',
    fix: 'Add it.',
    when: (context) => context.hosts.length > 0 && !isInAgentConfig(context),
    find: (context) => [
      ...required(`${BAREMETAL}.hosts[].bootMACAddress`)(context),
      ...(isAgent(context) ? [] : required(`${BAREMETAL}.hosts[].name`)(context)),
    ],
  },
  { worstOf: MAC_RULES },
  { worstOf: NAME_RULES },
  {
    code: 'duplicate',
    source: 'installer: validateMacInterfaceTable',
    releases: releasesWith('agent: interface names are unique'),
    fix: 'Give each interface of the host its own name.',
    when: isInUsersAgentConfig,
    find: ({ agent }) =>
      agent &&
      itemsAt(agent.value.hosts, 'hosts').flatMap(([{ interfaces, networkConfig }, path]) =>
        repeatedFields(
          itemsAt(networkConfig && interfaces, `${path}.interfaces`).map(([{ name }, at]) => ({
            // Two interfaces without a name count as a repeat too.
            text: name || ' ',
            at: agent.locate(`${at}.name`),
          })),
        ),
      ),
  },
  {
    code: 'bad-root-device',
    source: 'installer: ValidateHostRootDeviceHints',
    releases: releasesWith('root device paths are checked'),
    fix: 'Name it as /dev/sda or /dev/disk/by-path/NAME, or choose the disk by wwn or serialNumber.',
    when: isUsersOwnFile,
    find: eachHostField(
      'rootDevice',
      (device) =>
        !/^\/dev\/(disk\/by-path\/)?[^/]*$/.test(device) &&
        'must be directly under /dev or /dev/disk/by-path',
    ),
  },
  {
    code: 'bad-root-device',
    source: 'assisted-service: GetAcceptableDisksWithHints',
    consequence: 'The image is built, but no disk matches once the host has booted.',
    fix: 'Name the whole disk.',
    when: isAgent,
    find: eachHostField('rootDevice', (device) => PARTITION.test(device) && 'names a partition'),
  },
  {
    code: 'bad-root-device',
    source: 'installer: validateHostRootDeviceHints',
    fix: 'Use wwn or serialNumber.',
    when: isAgent,
    find: (context) =>
      eachText(
        ['wwnWithExtension', 'wwnVendorExtension'].map(
          (hint) => `${isInAgentConfig(context) ? 'agent:' : `${BAREMETAL}.`}hosts[].rootDeviceHints.${hint}`,
        ),
        () => context.hosts.length > 0 && 'is not supported by the agent installer',
      )(context),
  },
];
