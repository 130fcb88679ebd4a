// Each method takes the call's arguments and `{ vcenter, session }`, and gives its `returnval` elements.
import { randomUUID } from 'node:crypto';
import { elements, reference, SoapFault } from './soap.js';
import { PRIVILEGES } from './vcenter-account.js';
import { isOfType, objectContent, ROOT_FOLDER } from './vcenter-inventory.js';

export const METHODS_WITHOUT_LOGIN = ['RetrieveServiceContent', 'Login'];

const ABOUT = {
  name: 'VMware vCenter Server',
  fullName: 'VMware vCenter Server 8.0.3 build-24322831',
  version: '8.0.3',
  build: '24322831',
  apiType: 'VirtualCenter',
  apiVersion: '8.0.3.0',
};

/** Takes a view or a page token out of the session's table of them. */
function take(table, key) {
  const value = table.get(key);
  if (!table.delete(key)) throw new SoapFault('ManagedObjectNotFound', `${key} does not exist.`);
  return value;
}

function page(contents, size, session) {
  const token = contents.length > size ? randomUUID() : undefined;
  if (token) session.pages.set(token, { rest: contents.slice(size), size });
  return `<returnval>${token ? elements({ token }) : ''}${contents.slice(0, size).join('')}</returnval>`;
}

export const METHODS = {
  RetrieveServiceContent(_args, { vcenter }) {
    const content = [
      reference('rootFolder', ROOT_FOLDER),
      reference('propertyCollector', { type: 'PropertyCollector', id: 'propertyCollector' }),
      reference('viewManager', { type: 'ViewManager', id: 'ViewManager' }),
      reference('searchIndex', { type: 'SearchIndex', id: 'SearchIndex' }),
      reference('authorizationManager', { type: 'AuthorizationManager', id: 'AuthorizationManager' }),
      `<about>${elements({ ...ABOUT, ...vcenter.about })}</about>`,
      reference('sessionManager', { type: 'SessionManager', id: 'SessionManager' }),
    ];
    return `<returnval>${content.join('')}</returnval>`;
  },

  Login({ userName, password }, { vcenter, session }) {
    if (userName !== vcenter.user || password !== vcenter.password) {
      throw new SoapFault('InvalidLogin', 'Cannot complete login due to an incorrect user name or password.');
    }
    session.isLoggedIn = true;
    return `<returnval>${elements({ key: session.key, userName })}</returnval>`;
  },

  Logout(_args, { session }) {
    session.isLoggedIn = false;
  },

  CurrentTime(_args, { vcenter }) {
    return elements({ returnval: new Date(Date.now() + (vcenter.aheadSeconds ?? 0) * 1000).toISOString() });
  },

  FindByInventoryPath({ inventoryPath }, { vcenter }) {
    const found = vcenter.objects.find(({ path }) => path === inventoryPath);
    return found ? reference('returnval', found) : '';
  },

  /** `withholds` maps inventory paths to privileges. */
  FetchUserPrivilegeOnEntities({ entities }, { vcenter }) {
    const results = [entities].flat().map((id) => {
      const object = vcenter.objects.find((each) => each.id === id) ?? { ...ROOT_FOLDER, path: '/' };
      const held = PRIVILEGES.filter((privilege) => !vcenter.withholds?.[object.path]?.includes(privilege));
      return `<returnval>${reference('entity', object)}${held.map((privileges) => elements({ privileges })).join('')}</returnval>`;
    });
    return results.join('');
  },

  CreateContainerView({ type: types }, { vcenter, session }) {
    const id = `session[${session.key}]${randomUUID()}`;
    const isWanted = (object) => [types].flat().some((type) => isOfType(object, type));
    session.views.set(id, vcenter.objects.filter(isWanted));
    return reference('returnval', { type: 'ContainerView', id });
  },

  DestroyView({ _this: id }, { session }) {
    take(session.views, id);
  },

  RetrievePropertiesEx({ specSet, options }, { vcenter, session }) {
    const specs = [specSet.propSet].flat();
    const view = session.views.get(specSet.objectSet.obj) ?? [];
    const contents = view.map((object) => objectContent(object, specs, vcenter.objects));
    // A server may send shorter pages than it was asked for.
    const size = Math.min(Number(options.maxObjects ?? Infinity), vcenter.pageSize ?? 100);
    return contents.length > 0 ? page(contents, size, session) : '';
  },

  ContinueRetrievePropertiesEx({ token }, { session }) {
    const { rest, size } = take(session.pages, token);
    return page(rest, size, session);
  },
};
