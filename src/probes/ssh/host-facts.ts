// Reads the --via host's resolver files, addresses and clock, with one shell script.
import { once } from 'node:events';
import { CAN_RELAY, withoutLabelledLines, type ShellStreams } from './remote-shell.js';

/** Starts each section of the script's output. The section's name follows it. */
const MARK = '@ocp-preflight ';
const FILES = ['/etc/resolv.conf', '/run/systemd/resolve/resolv.conf'];
const MAX_OUTPUT = 1024 * 1024;

// The shell then waits for more input, so the connection ends with this process however that ends.
const SCRIPT = [
  ...FILES.map((path) => `echo; echo '${MARK}${path}'; cat ${path} 2>/dev/null`),
  `echo; echo '${MARK}addresses'; PATH="$PATH:/sbin:/usr/sbin" ip -o address 2>/dev/null`,
  `echo; ${CAN_RELAY} && echo '${MARK}relay'`,
  `echo; echo '${MARK}time'; date +%s; echo '${MARK}end'\n`,
].join('\n');

export interface HostFacts {
  /** Each with its prefix length. */
  addresses: string[];
  /** The text of the resolver's files, by path. */
  files: Map<string, string | undefined>;
  canRelayUdp: boolean;
  /** What the host's clock said, in milliseconds since 1970. */
  time: number;
}

function parseFacts(output: string): HostFacts {
  // A probe that was given up may still print its labelled lines.
  const parts = withoutLabelledLines(output).split(MARK);
  const sections = new Map(parts.map((part) => [part.split('\n', 1)[0], part.slice(part.indexOf('\n') + 1)]));
  const addresses = (sections.get('addresses') ?? '').matchAll(/inet6? (\S+\/\d+)/g);
  return {
    addresses: [...addresses].map(([, address = '']) => address),
    files: new Map(FILES.map((path) => [path, sections.get(path)])),
    canRelayUdp: sections.has('relay'),
    time: Number.parseInt(sections.get('time') ?? '') * 1000,
  };
}

/** Gives a function that runs the script each time it is called. */
export function createFactsReader({ stdin, stdout }: ShellStreams): () => Promise<HostFacts> {
  let output = '';
  stdout.on('data', (chunk: Buffer) => (output = (output + chunk.toString()).slice(-MAX_OUTPUT)));
  return async () => {
    output = '';
    stdin.write(SCRIPT);
    while (!output.includes(`${MARK}end`)) await once(stdout, 'data');
    return parseFacts(output);
  };
}
