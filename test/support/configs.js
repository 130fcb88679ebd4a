// Scenarios that run the config checks alone, with no network.
import { stringify } from 'yaml';
import { agent, installConfig, vsphereIpi } from './sites.js';

export function offline(config = installConfig()) {
  return { config, settings: {}, files: {}, args: ['--only', 'config'] };
}

export function offlineVSphere() {
  return offline(vsphereIpi().config);
}

export function offlineBareMetal() {
  return offline(
    installConfig({ platform: { baremetal: { apiVIPs: ['192.0.2.10'], ingressVIPs: ['192.0.2.11'] } } }),
  );
}

/** An agent install on platform none, with three static masters. */
export function offlineAgent() {
  const { config, files } = agent();
  return { ...offline(config), files };
}

/** A change that replaces top-level fields of agent-config.yaml. */
export function setsAgent(fields) {
  return ({ files }) => Object.assign(files['agent-config.yaml'], fields);
}

/** A change that replaces top-level fields. */
export function sets(fields, settings = {}) {
  return (scenario) => {
    Object.assign(scenario.config, fields);
    Object.assign(scenario.settings, settings);
  };
}

/** A change that edits the file's text, for what an object cannot express. */
export function rewrites(pattern, replacement) {
  return (scenario) => {
    const text = stringify(scenario.config, { lineWidth: 0, aliasDuplicateObjects: false });
    scenario.config = text.replace(pattern, () => replacement);
    if (scenario.config === text) throw new Error(`The config has no ${pattern}.`);
  };
}

export function appends(lines) {
  return rewrites(/$/, lines);
}

/** Bare-metal IPI with three masters, and the default provisioning network. */
export function offlineMetalIpi() {
  const scenario = offlineBareMetal();
  scenario.config.platform.baremetal.hosts = [0, 1, 2].map((index) => ({
    name: `master${index}`,
    role: 'master',
    bootMACAddress: `00:00:5e:00:53:a${index}`,
    bmc: { address: `ipmi://203.0.113.1${index}`, username: 'root', password: 'invented-bmc-password' },
  }));
  return scenario;
}

/** A change that replaces fields of platform.baremetal. With `disabled`, the hosts boot from virtual media. */
export function setsMetal({ disabled, ...fields }, settings = {}) {
  return (scenario) => {
    const { baremetal } = scenario.config.platform;
    if (disabled) {
      baremetal.provisioningNetwork = 'Disabled';
      for (const { bmc } of baremetal.hosts)
        bmc.address = bmc.address.replace('ipmi', 'redfish-virtualmedia');
    }
    Object.assign(baremetal, fields);
    Object.assign(scenario.settings, { openshiftVersion: '4.22' }, settings);
  };
}
