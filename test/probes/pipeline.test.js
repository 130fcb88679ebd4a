import assert from 'node:assert/strict';
import { testCases } from '../support/cases.js';
import { connected, disconnected } from '../support/registries.js';
import { components, FULL_SIZE, RELEASE_REPOSITORY } from '../support/release.js';
import { behindProxy, upi } from '../support/sites.js';

const MISSING = [`fail registry.release ${RELEASE_REPOSITORY} components-missing`];
const [lacking, next] = components.slice(10, 12).map(({ manifest }) => manifest.digest);
const lacksOne = ({ registry }) => delete registry.repositories['ocp/release'][lacking];
const headsIn = ({ log }) => log.web.filter(({ method }) => method === 'HEAD');

/** Node.js gives a reply its socket only when those ahead of it have left. */
const isPipelined = (response) => response.socket === null;

/** Each is given every HEAD, with its count on that connection, and returns true once it has dealt with it. */
const FAULTS = {
  'closes after 7 requests': (_, response, count) =>
    void (count === 7 && response.setHeader('connection', 'close')),
  'closes after each request': (_, response) => void response.setHeader('connection', 'close'),
  'resets a pipeline': ({ socket }, response) => isPipelined(response) && socket.destroy(),
  'never answers a pipelined request': (_, response) => isPipelined(response),
  'garbles a pipeline': ({ socket }, response) => isPipelined(response) && socket.end('not HTTP\r\n\r\n'),
  'answers a pipeline with 503': (_, response) => isPipelined(response) && response.writeHead(503).end(),
  'answers a pipeline with a web page': (_, response) =>
    isPipelined(response) && response.writeHead(200, { 'content-type': 'text/html' }).end(),
  'swaps two replies'({ url }, response) {
    if (!isPipelined(response)) return false;
    if (url.endsWith(lacking)) return response.writeHead(200, { 'docker-content-digest': next }).end();
    return url.endsWith(next) && response.writeHead(404).end();
  },
};

function has(fault) {
  const counts = new Map();
  return ({ registry }) => {
    registry.intercept = (request, response) => {
      if (request.method !== 'HEAD') return false;
      counts.set(request.socket, (counts.get(request.socket) ?? 0) + 1);
      return !!fault(request, response, counts.get(request.socket));
    };
  };
}

describe("a mirror's components", () => {
  let pipelined = 0;
  testCases(
    () => disconnected(upi(), FULL_SIZE),
    [
      {
        when: 'are asked for once each, most of them without waiting',
        change: has((_, response) => void (pipelined += isPipelined(response))),
        finds: [],
        also(outcome) {
          assert.equal(headsIn(outcome).length, components.length);
          assert.ok(pipelined > components.length / 2, `${pipelined} were pipelined`);
        },
      },
      {
        when: 'are asked for again, alone, only where the pipeline shows one to be missing',
        change: lacksOne,
        finds: MISSING,
        also: (outcome) => assert.equal(headsIn(outcome).length, components.length + 1),
      },
      {
        when: 'get the login once each where their repository refuses it',
        change: has((_, response) => response.writeHead(401).end()),
        finds: [`fail registry.release ${RELEASE_REPOSITORY} denied`],
        also: (outcome) => assert.equal(headsIn(outcome).length, components.length),
      },
      {
        when: 'are not pipelined to where a redirect leads',
        change: has(({ url }, response) => {
          assert.ok(!isPipelined(response));
          if (url.endsWith('?moved')) return response.end();
          return response.writeHead(307, { location: `${url}?moved` }).end();
        }),
        finds: [],
        also: (outcome) => assert.equal(headsIn(outcome).length, 2 * components.length),
      },
      ...Object.entries(FAULTS).map(([what, fault]) => ({
        when: `get the same verdict from a mirror that ${what}`,
        change: (scenario) => [lacksOne, has(fault)].forEach((change) => change(scenario)),
        finds: MISSING,
        says: /lacks 1 of the release's 190 components: component-8\./,
      })),
    ],
  );
});

describe('tunnels', () => {
  testCases(
    () => connected(behindProxy(upi())),
    [
      {
        when: 'are one for each host, with the login, the manifests and the download in them',
        finds: [],
        also({ log }) {
          const hosts = log.proxy.filter(({ method }) => method === 'CONNECT').map(({ target }) => target);
          assert.ok(hosts.includes('quay.io:443') && hosts.includes('cdn01.quay.io:443'));
          assert.deepEqual(hosts, [...new Set(hosts)]);
        },
      },
    ],
  );
});
