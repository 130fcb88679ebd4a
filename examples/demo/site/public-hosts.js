// Stand-ins for the hosts on the internet that an install needs.

const QUAY_ADDRESS = '203.0.113.10';

function quay(request, response) {
  if (!request.url.startsWith('/v2/')) return response.end('Quay');
  response.writeHead(401, {
    'docker-distribution-api-version': 'registry/2.0',
    'www-authenticate': 'Bearer realm="https://quay.io/v2/auth",service="quay.io"',
  });
  response.end();
}

function redirectToHttps(request, response) {
  response.writeHead(301, { location: `https://${request.headers.host}${request.url}` }).end();
}

export function publicRecords() {
  return { 'quay.io': QUAY_ADDRESS };
}

export function publicServers() {
  return {
    [QUAY_ADDRESS]: {
      80: { type: 'web', handler: redirectToHttps },
      443: { type: 'web', certificate: { names: ['quay.io'] }, handler: quay },
    },
  };
}
