import { NEED_VCENTER } from '../../support/blocked.js';
import { testCases } from '../../support/cases.js';
import {
  ADDRESS,
  API,
  behindProxy,
  ESXI,
  PROXY,
  PROXY_LOGIN,
  upi,
  userManagedIpi,
  VCENTER,
} from '../../support/sites.js';

const PROXY_URL = `http://${PROXY_LOGIN}@${PROXY}:3128`;

const api = (status, code) => `${status} proxy.shell ${API}:6443 ${code}`;

/** The proxy is the shell's alone: the config has none. */
function withShell(healthy, env) {
  return () => {
    const scenario = behindProxy(healthy());
    delete scenario.config.proxy;
    Object.assign(scenario.records, scenario.proxy.records);
    scenario.workstation.env = env;
    return scenario;
  };
}

describe('proxy.shell', () => {
  testCases(withShell(upi, { HTTPS_PROXY: PROXY_URL }), [
    {
      when: 'warns when the API goes to a proxy that lets it through',
      finds: [api('warn', 'proxied')],
      says: /export NO_PROXY=.*,api\.ocp\.example\.com/,
    },
    {
      when: 'fails when the proxy denies it',
      wholeSite: true,
      change: ({ proxy }) => (proxy.denies = [API]),
      finds: [api('fail', 'proxy-denied')],
    },
    {
      when: 'fails when the proxy cannot resolve it',
      change: ({ proxy }) => delete proxy.records[API],
      finds: [api('fail', 'proxy-unresolved')],
    },
    {
      when: 'fails when the proxy is down',
      change: ({ servers }) => (servers[ADDRESS.proxy][3128] = 'refused'),
      finds: [api('fail', 'proxy-unusable')],
    },
    {
      when: 'reads the lower-case variable, and names it',
      on: withShell(upi, { https_proxy: PROXY_URL }),
      finds: [api('warn', 'proxied')],
      says: /shell's https_proxy/,
    },
    {
      when: 'honours NO_PROXY',
      wholeSite: true,
      on: withShell(upi, { HTTPS_PROXY: PROXY_URL, NO_PROXY: '.example.com' }),
      finds: [],
    },
    {
      when: 'knows that Go sends no HTTPS to HTTP_PROXY or ALL_PROXY',
      on: withShell(upi, { HTTP_PROXY: PROXY_URL, ALL_PROXY: PROXY_URL }),
      finds: [],
    },
    {
      when: "does not apply the config's noProxy to the shell",
      on: () => behindProxy(upi()),
      change: ({ workstation }) => (workstation.env.HTTPS_PROXY = PROXY_URL),
      finds: [api('warn', 'proxied')],
    },
    {
      when: 'fails once when the proxy denies vCenter',
      on: withShell(userManagedIpi, { HTTPS_PROXY: PROXY_URL, NO_PROXY: API }),
      change: ({ proxy }) => (proxy.denies = [VCENTER]),
      finds: [
        `fail proxy.shell ${VCENTER}:443 proxy-denied`,
        `blocked vsphere.connect ${VCENTER}:443`,
        `blocked vsphere.login ${VCENTER}`,
        `blocked vsphere.esxi ${VCENTER}`,
      ],
      blocks: NEED_VCENTER,
    },
    {
      when: 'checks each ESXi host',
      on: withShell(userManagedIpi, { HTTPS_PROXY: PROXY_URL, NO_PROXY: `${API},${VCENTER}` }),
      change: ({ proxy }) => (proxy.denies = [ESXI[0]]),
      finds: [`fail proxy.shell ${ESXI[0]}:443 proxy-denied`, `warn proxy.shell ${ESXI[1]}:443 proxied`],
    },
  ]);
});
