// Logs in to a node that has booted live. The address may belong to any machine, so it is trusted with nothing.
import { UserError } from '../../util/user-error.js';
import type { LocalHost, NodeLogin, NodeLoginOptions, ViaHost } from '../host.js';
import { openRemoteHost } from '../ssh/remote-host.js';
import { NO_SSH, quoted, startSsh, type SshProcess } from '../ssh/ssh-process.js';
import { createNodeReader } from './read.js';
import { sendListen } from './send-listen.js';

const HEARTBEAT_MS = 3000;
const SILENT_SECONDS = 20;
const LEAST_READ_MS = 15_000;
const TIMEOUTS_PER_READ = 3;

/** A live system's host key is new at each boot. So no key is checked or kept, and no password or ticket is offered. */
const OPTIONS = [
  'StrictHostKeyChecking=no',
  'UserKnownHostsFile=/dev/null',
  'GlobalKnownHostsFile=/dev/null',
  'BatchMode=yes',
  'PreferredAuthentications=publickey',
  'Tunnel=no',
  'LogLevel=ERROR',
];

/**
 * Feeds `sh`, and ends all that it started when the input ends. sshd may not notice a lost link for hours,
 * so silence ends this login's sshd too, and with it the input of every other command.
 */
export const WATCHED_SHELL = `{ while IFS= read -r -t ${SILENT_SECONDS} line; end=$?; [ $end = 0 ]; do printf '%s\\n' "$line"; done
[ $end -gt 128 ] && grep -q ^sshd /proc/$PPID/comm && kill $PPID; kill 0; } | sh`;

/** A process in another network namespace is a container's. */
function runs(name: string): string {
  return `for p in $(grep -lx ${name} /proc/[0-9]*/comm); do [ \${p%comm}net/dev -ef /proc/self/net/dev ] && echo active; done`;
}

export const FIRST_COMMANDS = {
  'a kubelet': `systemctl is-active kubelet bootkube; ${runs('kubelet')}`,
  'an assisted agent': `systemctl is-active agent; ${runs('agent')}`,
  user: 'id -u',
};
export const SUDO_COMMANDS = { user: 'sudo -n id -u' };

/** What is said when nothing answers: by ssh, by a jump host, or by a ProxyCommand, which may also end without a word. */
const NO_ANSWER = /timed out|No route|unreachable|forwarding (request )?failed|^kex_exchange/;
const DROPPED = /^kex_exchange|^Connection (closed|reset) by/;

const NEEDS_ROOT = 'its ports need root, and "sudo -n" is refused';
const NO_SECOND_SESSION = 'it did not finish its first commands. Does its sshd limit MaxSessions?';

class LoginError extends Error {}

async function examine(ssh: SshProcess, remote: ViaHost, readMs: number): Promise<NodeLogin> {
  if (Number.isNaN(new Date(remote.now()).getTime()))
    return { why: 'no-login', detail: 'its "date +%s" does not print the time.' };
  const readAsUser = createNodeReader(ssh, '', readMs);
  const seen = await readAsUser(FIRST_COMMANDS);
  if (!seen) return { why: 'no-login', detail: NO_SECOND_SESSION };
  const occupant = Object.entries(seen).find(([, output]) => /^activ/m.test(output));
  if (occupant) return { why: 'in-use', detail: occupant[0] };
  const usesSudo = seen.user !== '0' && (await readAsUser(SUDO_COMMANDS))?.user === '0';
  const prefix = usesSudo ? 'sudo -n' : '';
  const isRoot = usesSudo || seen.user === '0';
  return {
    host: Object.assign(remote, {
      read: createNodeReader(ssh, prefix, readMs),
      listen: isRoot ? sendListen(ssh, prefix, readMs) : () => Promise.resolve({ whyNot: NEEDS_ROOT }),
    }),
  };
}

export async function logInToNode(
  host: LocalHost,
  { address, user, via, timeoutMs, signal }: NodeLoginOptions,
): Promise<NodeLogin> {
  const jump = via && `ssh -S ${quoted(via.controlPath)} -o ProxyCommand=false -W '[%h]:%p' via`;
  const ssh = startSsh({
    destination: `${user}@${address}`,
    env: host.env,
    connectMs: timeoutMs,
    shell: `exec bash -c ${quoted(WATCHED_SHELL)}`,
    options: jump ? [...OPTIONS, `ProxyCommand=${jump}`] : OPTIONS,
  });
  const heartbeat = setInterval(() => ssh.stdin.write('\n'), HEARTBEAT_MS).unref();
  // Hanging up also ends a command or a copy that is under way. Node.js warns of many listeners on one signal.
  const ownSignal = AbortSignal.any(signal ? [signal] : []);
  ownSignal.onabort = () => void ssh.stop();
  void ssh.whyEnded.then(() => {
    clearInterval(heartbeat);
    ownSignal.onabort = null;
  });
  const readMs = Math.max(LEAST_READ_MS, TIMEOUTS_PER_READ * timeoutMs);
  const toError = (cause: string): Error => new LoginError(cause);
  try {
    // Every node has the same name in messages, so that their findings are alike.
    const login = { name: 'the node', loginMs: 2 * readMs, timeoutMs, signal, toError };
    const remote = await openRemoteHost(ssh, host, login);
    const outcome = await examine(ssh, remote, readMs);
    if (!outcome.host) await remote.close();
    return outcome;
  } catch (error) {
    await ssh.stop();
    if (!(error instanceof LoginError)) throw error;
    const detail = error.message;
    if (detail === NO_SSH) throw new UserError(`--on-nodes: ${NO_SSH}`);
    return {
      why: NO_ANSWER.test(detail) ? 'no-answer' : 'no-login',
      detail,
      wasDropped: DROPPED.test(detail),
    };
  }
}
