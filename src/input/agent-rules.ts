import { canonicalAddress } from '../model/addresses.js';
import type { AgentConfig, ConfigProblem } from '../model/install-config.js';
import type { Located } from '../model/location.js';

const API_VERSIONS = ['v1beta1', 'v1alpha1'];
const ROLES = ['master', 'worker', 'arbiter'];

/** The values of agent-config.yaml that the installer refuses. */
export function agentProblems({ value, locate }: Located<AgentConfig>): ConfigProblem[] {
  const { apiVersion, rendezvousIP, hosts = [] } = value;
  const problems: ConfigProblem[] = [];
  const refuse = (path: string, rule: string): void => {
    const message = `In agent-config.yaml, ${path} must ${rule}.`;
    problems.push({ kind: 'bad-value', location: locate(path), message, fix: 'Correct it.' });
  };
  const rendezvous = canonicalAddress(rendezvousIP ?? '');
  if (apiVersion && !API_VERSIONS.includes(apiVersion))
    refuse('apiVersion', `be ${API_VERSIONS.join(' or ')}`);
  if (rendezvousIP && !rendezvous) refuse('rendezvousIP', 'be an IP address, with no prefix length');
  hosts.forEach(({ role, networkConfig }, index) => {
    if (role && !ROLES.includes(role)) refuse(`hosts[${index}].role`, `be one of ${ROLES.join(', ')}`);
    const addresses = (networkConfig?.interfaces ?? [])
      .flatMap(({ ipv4, ipv6 }) => [...(ipv4?.address ?? []), ...(ipv6?.address ?? [])])
      .map(({ ip = '' }) => canonicalAddress(ip));
    if (role === 'worker' && rendezvous && addresses.includes(rendezvous))
      refuse('rendezvousIP', `belong to a master, but hosts[${index}] is a worker`);
  });
  return problems;
}
