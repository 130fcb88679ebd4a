import { groupBy } from '../../util/lists.js';
import { readProperty } from './inventory.js';
import type { InventoryObject } from './observations.js';
import { MAX_CONNECTIONS, type Session } from './session.js';
import { children, element, text, type Xml } from './soap.js';

export async function readHeldPrivileges(
  session: Session,
  userName: string,
  objects: InventoryObject[],
): Promise<Map<string, string[]>> {
  const ask = (entities: InventoryObject[]): Promise<Xml[]> =>
    session.call(
      'FetchUserPrivilegeOnEntities',
      session.manager('authorizationManager'),
      entities.map((object) => element('entities', object)).join('') + element('userName', userName),
    );
  // An administrator holds hundreds of privileges on each object. TCP starts slowly, so several short replies
  // arrive sooner than one long reply.
  const batches = groupBy(objects, (object) => String(objects.indexOf(object) % MAX_CONNECTIONS));
  const results = (await Promise.all([...batches.values()].map(ask))).flat();
  return new Map(
    results.map((result) => [text(result, 'entity'), children(result, 'privileges').map((id) => text(id))]),
  );
}

export async function readDefinedPrivileges(session: Session): Promise<string[]> {
  const catalogue = await readProperty(session, session.manager('authorizationManager'), 'privilegeList');
  return children(catalogue, 'AuthorizationPrivilege').map((each) => text(each, 'privId'));
}
