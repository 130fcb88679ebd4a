// The `listen` command.
import { setTimeout as sleep } from 'node:timers/promises';
import { printable, type Redact } from '../engine/redact.js';
import { selfSigned } from '../probes/listen/certificate.js';
import { PeerTester, type PeerSetup } from '../probes/listen/peers.js';
import type { ListenEvent } from '../probes/listen/responder.js';
import { LISTEN_PORTS, PortTakenError, startListenServer } from '../probes/listen/server.js';
import { createSystemHost } from '../probes/system/host.js';
import { canonicalAddress, hostPort } from '../util/addresses.js';
import { UserError } from '../util/user-error.js';
import type { ListenFlags } from './flags.js';
import type { Io } from './io.js';
import { readPeerSetup } from './listen-peers.js';
import { describeHostFromSiteFiles } from './listen-site-files.js';

const DEFAULT_DURATION_MS = 15 * 60_000;
const MAX_LINES = 10_000;
const NOT_ON_HELPER =
  'If this is the helper node, its load balancer needs that port: run listen on another host.';

/** Also prints what the inputs say about this host. */
async function readInputs(
  path: string | undefined,
  flags: ListenFlags,
  io: Io,
): Promise<PeerSetup | undefined> {
  const host = io.host ?? createSystemHost(process.env);
  let redact: Redact = (text) => text;
  const onRedactor = (known: Redact): void => io.onRedactor?.((redact = known));
  const say = (line: string): void => void io.stdout.write(printable(redact(`${line}\n`)));
  try {
    if (flags.siteFile)
      io.stdout.write(await describeHostFromSiteFiles(flags.siteFile, flags.address ?? [], host, io));
    const setup = await readPeerSetup(path, flags, { ...io, host, onRedactor }, say);
    if (setup?.holds.length === 0)
      say(
        "The install directory names no node at this host's addresses, so ports between nodes will not be tested.",
      );
    return setup;
  } finally {
    host.close();
  }
}

/** Health checks come every few seconds, so each distinct line is printed once. */
function createEventPrinter(io: Io): (event: ListenEvent) => void {
  const printed = new Set<string>();
  return ({ peer, address, port, what }) => {
    const line = `${peer} -> ${hostPort(address, port)}: ${what}\n`;
    if (!LISTEN_PORTS.includes(port) || printed.has(line) || printed.size === MAX_LINES) return;
    printed.add(line);
    io.stdout.write(line);
  };
}

function startupLines(
  addresses: string[],
  skipped: string[],
  durationMs: number,
  peers?: PeerTester,
): string[] {
  const ports = LISTEN_PORTS.filter((port) => !skipped.includes(`${port}/tcp`));
  const until = new Date(Date.now() + durationMs).toTimeString().slice(0, 'hh:mm:ss'.length);
  const when = peers ? 'listen runs on every node' : 'the load balancer has marked its backend servers up';
  const lines: string[] = [];
  if (skipped.length > 0) lines.push(`Skipping ${skipped.join(', ')}, which another program is using.`);
  if (ports.length < LISTEN_PORTS.length) lines.push(NOT_ON_HELPER);
  if (peers)
    lines.push(`Answering other nodes on ${peers.setup.holds.join(', ')}, and testing them when check asks.`);
  return [
    ...lines,
    `Listening on ${addresses.join(', ') || 'every address'}, ports ${ports.join(', ') || 'between nodes only'}, until ${until}.`,
    `Run ocp-preflight on the installer host once ${when}.`,
  ];
}

export async function listen(path: string | undefined, flags: ListenFlags, io: Io): Promise<number> {
  const { address: addresses = [], duration = DEFAULT_DURATION_MS } = flags;
  const bad = addresses.find((address) => !canonicalAddress(address));
  if (bad !== undefined) throw new UserError(`--address takes an IP address, not "${bad}".`);
  const setup = await readInputs(path, flags, io);
  const peers = setup?.holds.length ? new PeerTester(setup) : undefined;
  const options = {
    addresses,
    peers,
    certificate: selfSigned(),
    onEvent: createEventPrinter(io),
    bind: io.bind,
  };
  const { stop, skipped } = await startListenServer(options).catch((error: unknown) => {
    throw setup && error instanceof PortTakenError
      ? new UserError(`${error.message} ${NOT_ON_HELPER}`)
      : error;
  });
  for (const line of startupLines(addresses, skipped, duration, peers)) io.stdout.write(`${line}\n`);
  await sleep(duration, undefined, { signal: io.signal }).finally(stop);
  io.stdout.write('Stopped.\n');
  return 0;
}
