import { propertySet, retrieve } from './inventory.js';
import type { InventoryObject, Privileges } from './observations.js';
import type { Session } from './session.js';
import { children, element, text } from './soap.js';

export async function readPrivileges(
  session: Session,
  userName: string,
  objects: InventoryObject[],
): Promise<Privileges> {
  const manager = session.manager('authorizationManager');
  const entities = objects.map((object) => element('entities', object)).join('');
  const [results, [catalogue]] = await Promise.all([
    session.call('FetchUserPrivilegeOnEntities', manager, entities + element('userName', userName)),
    retrieve(
      session,
      `${propertySet(manager.type, ['privilegeList'])}<objectSet>${element('obj', manager)}</objectSet>`,
    ),
  ]);
  return {
    held: new Map(
      results.map((result) => [text(result, 'entity'), children(result, 'privileges').map((id) => text(id))]),
    ),
    defined: children(catalogue?.properties.get('privilegeList'), 'AuthorizationPrivilege').map((each) =>
      text(each, 'privId'),
    ),
  };
}
