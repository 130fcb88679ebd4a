// What a healthy install logs too, and so says nothing of why this one failed.
import { either } from './words.js';

const ANYWHERE = either(
  // No install waits for these two, and a closed site leaves both complaining.
  /Cluster operator (?:insights|openshift-samples) \w+ is /,
  /Cluster operator \S+ \w*Degraded is False/,
  // Updates, telemetry and Insights.
  /(?<![\w.-])(?:(?:api|infogw\.api)\.openshift\.com\/(?:api\/(?:upgrades_info|accounts_mgmt)|metrics)|(?:console|cloud)\.redhat\.com\/api\/(?:ingress|gathering))/,
  // A service that is not made yet.
  /\.svc(?:\.cluster\.local\.?)? on \S+ no such host/,
  // "gather" tries every file in ~/.ssh as a key.
  /failed to parse SSH private key/,
  /took too long\W+took\W+[\d.]+ms/,
);

/** The bootstrap machine is no node, serves no worker, and starts these before its own API. */
const ON_BOOTSTRAP =
  /node \\*"[\w.-]+\\*" not found|refusing to serve bootstrap configuration to pool \\*"worker|localhost:2379 is unhealthy|localhost:6443|User \\*"system:anonymous|nodes are available|no nodes available|approve-csr\.sh/;

/** Its folder in a bundle, or a program that only it runs. */
const FROM_BOOTSTRAP = /^\S*\/bootstrap\/| (?:(?:bootkube|kubelet|approve-csr)\.sh|cluster-bootstrap)\[/;

/** `file` is the log's name in its directory or bundle. */
export function isNoise(line: string, file = ''): boolean {
  // A wildcard that captures outside names shows first in just these lines.
  if (line.includes('certificate is valid for *.apps.')) return false;
  if (ANYWHERE.test(line)) return true;
  // Stale Ignition files show in the bootstrap machine's tries of its own API.
  if (line.includes('certificate has expired')) return false;
  return ON_BOOTSTRAP.test(line) && FROM_BOOTSTRAP.test(`/${file} ${line}`);
}

/** The installer lists every asset, and bootkube every manifest, whichever parts the install has. */
export const ROLL_CALL =
  /(?:level=debug msg="|DEBUG) *(?:Fetching|Loading|Generating|Reusing|Using|Purging) |(?:Created|Skipped|Updated|Failed to create|Writing asset:) \S+\.ya?ml/;
