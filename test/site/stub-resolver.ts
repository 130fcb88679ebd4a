import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Packet } from 'dns2';
import type { Endpoint } from '../../src/util/addresses.js';
import { readMessages, writeMessage } from './dns-over-tcp.js';
import { RCODES } from './nameserver.js';
import type { Surroundings } from './surroundings.js';

type Dialer = Surroundings['dialer'];

const ROUNDS = 3;
const NEXT_SERVER_MS = 300;
const FINAL_CODES = [RCODES.NOERROR, RCODES.NXDOMAIN];

async function askOverTcp(
  dialer: Dialer,
  endpoint: Endpoint,
  query: Buffer,
  signal: AbortSignal,
): Promise<InstanceType<typeof Packet>> {
  const socket = await dialer.tcp(endpoint, signal);
  writeMessage(socket, query);
  const message = await new Promise<Buffer>((resolve) => readMessages(socket, resolve));
  socket.destroy();
  return Packet.parse(message);
}

/** Rejects unless the server settles the question. */
async function ask(
  dialer: Dialer,
  endpoint: Endpoint,
  query: Buffer,
  signal: AbortSignal,
): Promise<string[]> {
  const socket = await dialer.udp(endpoint);
  socket.send(query);
  const [message] = (await once(socket, 'message', { signal }).finally(() => socket.close())) as [Buffer];
  const first = Packet.parse(message);
  const reply = first.header.tc ? await askOverTcp(dialer, endpoint, query, signal) : first;
  if (!FINAL_CODES.includes(reply.header.rcode)) throw new Error(`rcode ${reply.header.rcode}`);
  return reply.answers.flatMap(({ address }) => address ?? []);
}

/** Each server in turn, while an earlier one may still reply. */
function askInTurn(
  dialer: Dialer,
  nameservers: string[],
  question: InstanceType<typeof Packet.Question>,
  signal: AbortSignal,
): Promise<string[] | undefined> {
  const packet = new Packet(question);
  packet.header = new Packet.Header({ id: Packet.uuid(), rd: 1 });
  const turns = Array.from({ length: ROUNDS }, () => nameservers).flat();
  const settled = new AbortController();
  const stop = (): void => settled.abort();
  signal.addEventListener('abort', stop);
  const attempts = turns.map(async (address, turn) => {
    await sleep(turn * NEXT_SERVER_MS, undefined, { signal: settled.signal });
    return ask(dialer, { address, port: 53 }, packet.toBuffer(), settled.signal);
  });
  return Promise.any(attempts)
    .catch(() => undefined)
    .finally(stop);
}

/** The DNS half of getaddrinfo: the addresses, or undefined when no server settles the question. */
export async function lookUpInDns(
  dialer: Dialer,
  nameservers: string[],
  name: string,
  signal: AbortSignal,
): Promise<string[] | undefined> {
  const replies = await Promise.all(
    [Packet.TYPE.A, Packet.TYPE.AAAA].map((type) =>
      askInTurn(dialer, nameservers, new Packet.Question(name, type, Packet.CLASS.IN), signal),
    ),
  );
  const settled = replies.filter((reply) => reply !== undefined);
  return settled.length > 0 ? settled.flat() : undefined;
}
