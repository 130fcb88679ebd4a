import { parseJson, pick, pickList, pickText } from '../../util/json.js';
import type { InventoryObject, Tag } from './observations.js';
import { VCenterError, type Session } from './session.js';

const MAX_REPLY_BYTES = 4 * 1024 * 1024;

/** Tags exist only in the REST API, which has a session of its own. */
export class TagSession {
  #sessionId?: Promise<string>;

  constructor(
    private readonly soap: Session,
    private readonly login: { user?: string; password?: string },
  ) {}

  async tagsOn(objects: InventoryObject[]): Promise<Tag[]> {
    const body = JSON.stringify({ object_ids: objects.map(({ type, id }) => ({ type, id })) });
    const attached = pickList(
      await this.#call('POST', 'tagging/tag-association?~action=list-attached-tags-on-objects', body),
    );
    const attachments = attached.flatMap((each) =>
      pickList(each, 'tag_ids').map((id) => ({
        objectId: pickText(each, 'object_id', 'id'),
        tagId: pickText(id),
      })),
    );
    return Promise.all(
      attachments.map(async ({ objectId, tagId }) => {
        const tag = await this.#call('GET', `tagging/tag/id:${tagId}`);
        const category = await this.#call('GET', `tagging/category/id:${pickText(tag, 'category_id')}`);
        return { objectId, name: pickText(tag, 'name'), category: pickText(category, 'name') };
      }),
    );
  }

  logIn(): Promise<string> {
    const basic = Buffer.from(`${this.login.user}:${this.login.password}`).toString('base64');
    this.#sessionId ??= this.#send('POST', 'session', { authorization: `Basic ${basic}` }).then((id) =>
      pickText(id),
    );
    return this.#sessionId;
  }

  async logOut(): Promise<void> {
    if (this.#sessionId) await this.#call('DELETE', 'session');
  }

  async #call(method: 'GET' | 'POST' | 'DELETE', path: string, body?: string): Promise<unknown> {
    return this.#send(
      method,
      path,
      { 'vmware-api-session-id': await this.logIn(), 'content-type': 'application/json' },
      body,
    );
  }

  async #send(
    method: 'GET' | 'POST' | 'DELETE',
    path: string,
    headers: Record<string, string>,
    body?: string,
  ): Promise<unknown> {
    const response = await this.soap.request('A REST call', `/rest/com/vmware/cis/${path}`, {
      method,
      headers,
      body,
      maxBytes: MAX_REPLY_BYTES,
    });
    if (response.status !== 200)
      throw new VCenterError({
        kind: 'fault',
        detail: `its REST API, which the vapi-endpoint service provides, answered ${response.status}`,
      });
    return pick(parseJson(response.body), 'value');
  }
}
