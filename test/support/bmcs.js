import { bmcHandler, SYSTEMS } from '../site/bmc.ts';
import { agentWithVips } from './sites.js';

export const PASSWORD = 'invented-bmc-password';
export const bmcAddress = (index) => `198.51.100.${41 + index}`;
export const bmcTarget = (index) => `${bmcAddress(index)}:443`;
export const bootMac = (index) => `00:00:5e:00:53:a${index}`;

/**
 * Bare-metal IPI whose hosts each have a BMC, and share a password. `hosts` are their entries in the config,
 * `bmcs` what each BMC is, and `webs` their servers.
 */
export function redfishSite(count = 3) {
  const scenario = agentWithVips();
  const indexes = [...Array(count).keys()];
  const hosts = indexes.map((index) => ({
    name: `host${index}`,
    role: index < 3 ? 'master' : 'worker',
    bootMACAddress: bootMac(index),
    bmc: {
      address: `redfish-virtualmedia://${bmcAddress(index)}${SYSTEMS}/1`,
      username: 'root',
      password: PASSWORD,
    },
  }));
  const bmcs = indexes.map((index) => ({
    login: `root:${PASSWORD}`,
    systems: { 1: [`00:00:5E:00:53:B${index}`, bootMac(index).toUpperCase()] },
  }));
  const webs = bmcs.map((bmc, index) => {
    const web = { type: 'web', certificate: { names: [bmcAddress(index)] }, handler: bmcHandler(bmc) };
    scenario.servers[bmcAddress(index)] = { 443: web };
    return web;
  });
  scenario.config.platform.baremetal.hosts = hosts;
  return Object.assign(scenario, {
    hosts,
    bmcs,
    webs,
    files: {},
    args: ['--only', 'bmc', '--allow', 'bmc-login'],
  });
}

/** The same machines as two nodes that fence each other, installed by the agent. */
export function fencingSite() {
  const scenario = redfishSite(2);
  const credentials = scenario.hosts.map(({ name, bmc }) => ({
    ...bmc,
    hostName: name,
    address: bmc.address.replace('-virtualmedia', '+https'),
  }));
  Object.assign(scenario.config, {
    platform: { none: {} },
    controlPlane: { name: 'master', replicas: 2, fencing: { credentials } },
  });
  scenario.args.push('--method', 'agent');
  return Object.assign(scenario, { credentials });
}

/** The requests that carried a login, as 'host path'. */
export function loginsIn({ log }) {
  return log.web
    .filter(({ headers }) => headers.authorization)
    .map(({ headers, path }) => `${headers.host} ${path}`);
}
