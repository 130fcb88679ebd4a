// Fakes of the hosts on the internet that an install needs.
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Servers } from './start-site.js';

export const PUBLIC_ADDRESS = { registries: '203.0.113.10', cdn: '203.0.113.11', others: '203.0.113.12' };
export const CDN_HOSTS = ['', '01', '02', '03', '04', '05', '06'].map((number) => `cdn${number}.quay.io`);

const NAMES = {
  registries: ['quay.io', 'registry.redhat.io', 'registry.access.redhat.com'],
  cdn: CDN_HOSTS,
  others: [
    ...['access', 'console', 'sso'].map((label) => `${label}.redhat.com`),
    ...['api', 'infogw.api', 'mirror', 'rhcos.mirror'].map((label) => `${label}.openshift.com`),
    ...['ec2', 'elasticloadbalancing', 's3', 'sts'].map((service) => `${service}.us-east-2.amazonaws.com`),
    ...['iam', 'route53', 'quayio-production-s3.s3'].map((service) => `${service}.amazonaws.com`),
    'builds.coreos.fedoraproject.org',
    'amd64.origin.releases.ci.openshift.org',
  ],
};

function redirectToHttps(request: IncomingMessage, response: ServerResponse): void {
  response.writeHead(301, { location: `https://${request.headers.host}${request.url}` }).end();
}

/** As the real ones do, it forbids everything but a signed download. */
function cdn(request: IncomingMessage, response: ServerResponse): void {
  response.writeHead(request.url?.includes('signature=') ? 200 : 403).end();
}

export function publicRecords(): Record<string, string> {
  return Object.fromEntries(
    (['registries', 'cdn', 'others'] as const).flatMap((kind) =>
      NAMES[kind].map((name) => [name, PUBLIC_ADDRESS[kind]]),
    ),
  );
}

export function publicServers(): Servers {
  return {
    [PUBLIC_ADDRESS.registries]: {
      80: { type: 'web', handler: redirectToHttps },
      443: { type: 'registry', certificate: { names: NAMES.registries }, blobHost: 'cdn01.quay.io' },
    },
    [PUBLIC_ADDRESS.cdn]: { 443: { type: 'web', certificate: { names: NAMES.cdn }, handler: cdn } },
    [PUBLIC_ADDRESS.others]: { 443: { type: 'web', certificate: { names: NAMES.others } } },
  };
}
