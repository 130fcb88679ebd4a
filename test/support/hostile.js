import { SoapFault } from '../site/soap.ts';
import { ADDRESS, userManagedIpi } from './sites.js';

export const MARKUP = '<img src=x onerror=alert(1)>]]>`[a](http://example.com)|';
const ESCAPES = '\u001b[2J\u0007\u202e';

/** Markup and escape codes in the cluster's name, a certificate and a server's reply. */
export function hostileSite() {
  const scenario = userManagedIpi();
  scenario.servers[ADDRESS.ingress][443] = {
    type: 'web',
    certificate: { names: ['a.example.com'], issuer: `${MARKUP}\u001b[2J` },
  };
  scenario.vcenter.methods = {
    RetrievePropertiesEx() {
      throw new SoapFault('SystemError', `${MARKUP}${ESCAPES}`);
    },
  };
  return scenario;
}

export function hostileName() {
  const { config } = userManagedIpi();
  return { config: { ...config, metadata: { name: `${MARKUP}${ESCAPES}\nREADY` } } };
}
