import { groupBy } from '../../util/lists.js';
import type { InventoryObject } from './observations.js';
import { LINKS, type Session } from './session.js';
import { children, element, text, type Xml } from './soap.js';
import { readProperty } from './survey.js';

export async function readHeld(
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
  // An administrator holds hundreds on each object. TCP starts slowly, so several short replies beat a long one.
  const shares = groupBy(objects, (object) => String(objects.indexOf(object) % LINKS));
  const results = (await Promise.all([...shares.values()].map(ask))).flat();
  return new Map(
    results.map((result) => [text(result, 'entity'), children(result, 'privileges').map((id) => text(id))]),
  );
}

export async function readDefined(session: Session): Promise<string[]> {
  const catalogue = await readProperty(session, session.manager('authorizationManager'), 'privilegeList');
  return children(catalogue, 'AuthorizationPrivilege').map((each) => text(each, 'privId'));
}
