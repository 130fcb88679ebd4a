import { hostPort } from '../../model/addresses.js';
import type { VCenter } from '../../model/cluster.js';
import type { RejectedLogins } from '../host.js';
import { memoize } from '../memo.js';
import type { VantageProbes } from '../types.js';
import { readInventory } from './inventory.js';
import type { VCenterProbes, VCenterResult } from './observations.js';
import { readPrivileges } from './privileges.js';
import { SERVICE_INSTANCE, Session, VCenterError } from './session.js';
import { element, text } from './soap.js';
import { TagSession } from './tags.js';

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
  vcenter: Pick<VCenter, 'server' | 'user' | 'password'>,
  network: VantageProbes,
  rejected: RejectedLogins,
  now: () => number,
): VCenterClient {
  const { server, user, password } = vcenter;
  // The installer ignores the config's port.
  const session = new Session(`https://${hostPort(server, 443)}`, network);
  const key = JSON.stringify([server, user, password]);
  const tagSession = new TagSession(session, vcenter);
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
  const loggedIn = async <T>(work: (userName: string) => Promise<T>): Promise<VCenterResult<T>> => {
    const { value, problem } = await login();
    return problem ? { problem } : observe(() => work(value.userName));
  };

  return {
    login,
    inventory: memoize(() => loggedIn(() => readInventory(session))),
    exists: memoize((path: string) =>
      loggedIn(
        async () =>
          (
            await session.call(
              'FindByInventoryPath',
              session.manager('searchIndex'),
              element('inventoryPath', path),
            )
          ).length > 0,
      ),
    ),
    privileges: (objects) => loggedIn((userName) => readPrivileges(session, userName, objects)),
    tags: (objects) => loggedIn(() => tagSession.tagsOn(objects)),
    clock: memoize(() =>
      loggedIn(async () => {
        const time = Date.parse(text((await session.call('CurrentTime', SERVICE_INSTANCE))[0]));
        if (Number.isNaN(time)) throw new VCenterError({ kind: 'fault', detail: 'CurrentTime got no time' });
        return time - now();
      }),
    ),
    async logOut() {
      if (!started) return;
      await loggedIn(() =>
        Promise.allSettled([session.call('Logout', session.manager('sessionManager')), tagSession.logOut()]),
      );
    },
  };
}
