// Only the three parts of undici that are used. Its entry loads fetch, WebSocket and mocks too, and sets a global dispatcher.
import type { Client } from 'undici';
import connect from 'undici/lib/api/api-connect.js';
import request from 'undici/lib/api/api-request.js';
import BareClient from 'undici/lib/dispatcher/client.js';

export function createClient(origin: string, options: Client.Options): Client {
  return Object.assign(new BareClient(origin, options), { connect, request });
}
