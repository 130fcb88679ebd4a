import assert from 'node:assert/strict';
import { STEPS } from '../../src/results/steps.ts';
import { redfishSite } from '../support/bmcs.js';
import { check } from '../support/scenario.js';
import * as sites from '../support/sites.js';

const { outside, upi } = sites;

async function toDoList(scenario) {
  const { stdout } = await check({ ...scenario, args: [], format: 'text' });
  return stdout.split('Not verified:')[1].match(/^ {2}- .*/gm);
}

function ipiOn(platform) {
  const { apiVIPs, ingressVIPs } = sites.agentWithVips().config.platform.baremetal;
  const scenario = upi();
  scenario.config.platform = { [platform]: { apiVIPs, ingressVIPs, loadBalancer: { type: 'UserManaged' } } };
  return scenario;
}

describe('the to-do list', () => {
  for (const [title, site] of Object.entries({
    UPI: upi,
    'vSphere UPI': sites.vsphereUpi,
    'a single node': sites.singleNode,
    'the agent installer': sites.agent,
    'the agent installer with VIPs': sites.agentWithVips,
    'bare-metal IPI': redfishSite,
  }))
    it(`offers --on-nodes once, and neither --via nor listen, for ${title}`, async () => {
      for (const scenario of [site(), outside(site())]) {
        const offers = (await toDoList(scenario)).filter((item) => /--on-nodes|--via|listen/.test(item));
        assert.deepEqual(
          offers.map((item) => item.replace(/.*?: /, '')),
          [STEPS.onNodes],
        );
      }
    });

  for (const [title, site] of Object.entries({
    'vSphere IPI': sites.userManagedIpi,
    'Nutanix IPI': () => ipiOn('nutanix'),
    OpenStack: () => ipiOn('openstack'),
    'AWS IPI': sites.awsIpi,
    'AWS UPI': sites.awsUpi,
  }))
    it(`does not offer it for ${title}`, async () =>
      assert.doesNotMatch((await toDoList(outside(site()))).join('\n'), /--on-nodes|node\.ssh/));

  it('keeps --via and listen where the installer creates the machines', async () => {
    const { report } = await check(outside(sites.userManagedIpi()));
    const stepOf = (id) => report.unverified.find((entry) => entry.check === id).step;
    assert.deepEqual([stepOf('dns.servers'), stepOf('lb.backends')], [STEPS.via, STEPS.listen]);
  });

  it('does not offer it to a run that has it', async () => {
    const { report } = await check({ ...outside(upi()), args: ['--on-nodes'] });
    assert.ok(report.unverified.some(({ check }) => check === 'lb.backends'));
    assert.ok(!report.unverified.some(({ step }) => step === STEPS.onNodes));
  });

  it('leaves --via in the fix of an inconclusive finding, which needs no node to be settled', async () => {
    const scenario = outside(upi());
    scenario.servers[sites.ADDRESS.api][22623] = 'refused';
    const { report } = await check(scenario);
    assert.match(report.results.find(({ check }) => check === 'lb.machine-config').fix, /--via/);
  });
});
