import { hostPort } from '../../model/addresses.js';
import type { VCenter } from '../../model/cluster.js';
import type { RejectedLogins } from '../host.js';
import { memoize } from '../memo.js';
import type { VantageProbes } from '../types.js';
import { readInventory } from './inventory.js';
import type { VCenterProbes, VCenterResult } from './observations.js';
import { Session, VCenterError } from './session.js';
import { text } from './soap.js';

export interface VCenterClient extends VCenterProbes {
  logOut(): Promise<void>;
}

async function observe<T>(work: () => Promise<T>): Promise<VCenterResult<T>> {
  try {
    return { value: await work() };
  } catch (error) {
    if (error instanceof VCenterError) return { problem: error.problem };
    throw error;
  }
}

export function createVCenterClient(
  vcenter: VCenter,
  network: VantageProbes,
  rejected: RejectedLogins,
): VCenterClient {
  const { server, user, password } = vcenter;
  // The installer ignores the config's port.
  const session = new Session(`https://${hostPort(server, 443)}`, network);
  const key = JSON.stringify([server, user, password]);
  let started = false;

  const login = memoize(async (): ReturnType<VCenterProbes['login']> => {
    if (!user || !password) return { problem: { kind: 'no-credentials' } };
    const earlier = rejected.get(key);
    if (earlier) return { problem: { kind: 'rejected', detail: earlier } };
    started = true;
    const result = await observe(async () => {
      const record = await session.logIn(user, password);
      return {
        userName: text(record, 'userName'),
        version: session.about('version'),
        build: session.about('build'),
      };
    });
    if (result.problem?.kind === 'rejected') rejected.set(key, result.problem.detail);
    return result;
  });
  const loggedIn = async <T>(work: () => Promise<T>): Promise<VCenterResult<T>> => {
    const { problem } = await login();
    return problem ? { problem } : observe(work);
  };

  return {
    login,
    inventory: memoize(() => loggedIn(() => readInventory(session))),
    async logOut() {
      if (started) await loggedIn(() => session.call('Logout', session.manager('sessionManager')));
    },
  };
}
