import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { serverCredentials } from './certificates.js';

/** A server that is handed its connections. It speaks TLS when it is given a certificate to mint. */
export function httpServer(certificate, onRequest) {
  return certificate
    ? createHttpsServer(serverCredentials(certificate), onRequest)
    : createHttpServer(onRequest);
}

/** Answers with `handler(request, response)`, or else with `status`. */
export function createWebHost({ certificate, handler, status = 200 }, { log }) {
  const server = httpServer(certificate, (request, response) => {
    log.web.push({ method: request.method, path: request.url, headers: request.headers });
    if (handler) handler(request, response);
    else response.writeHead(status).end();
  });
  return (socket) => server.emit('connection', socket);
}
