import { testCases } from '../../support/cases.js';
import { ADDRESS, APPS, upi, userManagedIpi } from '../../support/sites.js';

const ports =
  (services) =>
  ({ servers }) =>
    Object.assign(servers[ADDRESS.ingress], services);

describe('lb.ingress', () => {
  testCases(upi, [
    ...[80, 443].map((port) => ({
      when: `fails when port ${port} is refused`,
      change: ports({ [port]: 'refused' }),
      finds: [`fail lb.ingress ${APPS}:${port} refused`],
    })),
    {
      when: 'fails when port 80 is silent',
      change: ports({ 80: 'silent' }),
      waits: true,
      finds: [`fail lb.ingress ${APPS}:80 silent`],
    },
    {
      when: 'accepts plain HTTP on port 80',
      wholeSite: true,
      change: ports({ 80: 'plain-http' }),
      finds: [],
    },
    {
      when: 'fails on plain HTTP on port 443',
      wholeSite: true,
      change: ports({ 443: 'plain-http' }),
      finds: [`fail lb.ingress ${APPS}:443 plain-http`],
    },
    {
      when: 'fails when the load balancer terminates TLS',
      change: ports({ 443: 'terminates-tls' }),
      finds: [`fail lb.ingress ${APPS}:443 tls-terminated`],
    },
    {
      when: "knows an old cluster's router by its certificate",
      change: ports({
        443: { type: 'web', certificate: { names: [APPS], issuer: 'ingress-operator@1700000000' } },
      }),
      finds: [`fail lb.ingress ${APPS}:443 old-cluster`],
    },
    {
      when: "tests a user-managed balancer's ingress VIP",
      on: userManagedIpi,
      change: ports({ 443: 'refused' }),
      finds: [`fail lb.ingress ${APPS}:443 refused`],
    },
  ]);
});
