// Healthy sites with a DHCP file or a DHCP server.
import assert from 'node:assert/strict';
import { resultsOf } from './cases.js';
import { ADDRESS, upi } from './sites.js';

export const SERVER = '192.0.2.2';
const NAMES = [0, 1, 2].map((index) => `master${index}.ocp.example.com`);
export const MACS = [0, 1, 2].map((index) => `00:00:5e:00:53:a${index}`);
export const [MASTER0, MASTER1] = NAMES;

const DHCPD = `subnet 192.0.2.0 netmask 255.255.255.0 {
  option routers 192.0.2.1;
  option domain-name-servers 192.0.2.53;
  range 192.0.2.200 192.0.2.250;
  host master0 { hardware ethernet 00:00:5e:00:53:a0; fixed-address 192.0.2.101; }
  host master1 { hardware ethernet 00:00:5e:00:53:a1; fixed-address 192.0.2.102; }
  host master2 { hardware ethernet 00:00:5e:00:53:a2; fixed-address 192.0.2.103; }
  host printer { hardware ethernet 00:00:5e:00:53:10; fixed-address 192.0.2.30; }
}
`;

export function withFile(scenario = upi()) {
  scenario.files['dhcpd.conf'] = DHCPD;
  scenario.args.push('--site-file', 'dhcpd=dhcpd.conf');
  return scenario;
}

export function withMacs(scenario) {
  scenario.settings.nodes?.forEach((node, index) => (node.mac = MACS[index]));
  return scenario;
}

export function offline() {
  return { ...withFile(), site: undefined };
}

export function live(scenario = upi()) {
  const reservations = Object.fromEntries(MACS.map((mac, index) => [mac, `192.0.2.${101 + index}`]));
  scenario.dhcp = { reservations, routers: ['192.0.2.1'], nameservers: [ADDRESS.nameserver] };
  scenario.site.dhcp = { [SERVER]: scenario.dhcp };
  scenario.args.push('--allow', 'dhcp');
  return withMacs(scenario);
}

export function edits(...pairs) {
  return ({ files }) =>
    pairs.forEach(([from, to]) => (files['dhcpd.conf'] = files['dhcpd.conf'].replace(from, to)));
}

export function gives(...results) {
  return (outcome) => assert.deepEqual(resultsOf(outcome, 'boot.dhcp'), results);
}

export function isUnverified(pattern) {
  return ({ report }) =>
    assert.match(
      report.unverified
        .filter(({ check }) => check === 'boot.dhcp')
        .map(({ reason }) => reason)
        .join('\n'),
      pattern,
    );
}

export function hasStep(pattern) {
  return ({ report }) =>
    assert.match(report.unverified.find(({ check }) => check === 'boot.dhcp').step, pattern);
}

export function only(scenario) {
  scenario.args.push('--only', 'boot.dhcp');
  return scenario;
}
