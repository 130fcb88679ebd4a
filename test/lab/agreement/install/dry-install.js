// Does what an install does on the network, with real clients. It shares no code with the product.
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { authority } from '../../support/certificates.js';
import { CONFIG } from '../sites/sites.js';
import { readConfig } from './config.js';
import { firstBoot } from './first-boot.js';
import { ROLE_FILE, startMember } from './members.js';
import { CURL, Node, retried } from './node.js';
import { Stop } from './stop.js';

/** Waits for all of them, so that none outlives the site, and then throws the first one's failure. */
async function each(items, step) {
  const failed = (await Promise.allSettled(items.map(step))).find(({ reason }) => reason);
  if (failed) throw failed.reason;
}

function refuseRepeats(nodes, field, step) {
  const repeat = nodes.find((node) => nodes.find((other) => other[field] === node[field]) !== node);
  if (repeat) throw repeat.stop(step, `another node has ${repeat[field]} too`);
}

function fileIn(ignition, path) {
  return ignition.storage?.files?.find((file) => file.path === path)?.contents.source;
}

class DryInstall {
  constructor(running) {
    this.running = running;
    this.config = readConfig(running.site.files[CONFIG]);
    this.domain = this.config.domain;
  }

  /** A restart reaches in a moment the state that the health checks would reach in half a minute. */
  async #letBalancerSettle() {
    await this.running.restartHaproxy();
    if (!this.running.haproxy)
      throw new Stop('the load balancer', this.running.refusals.at(-1).match(/ALERT.*/)[0]);
    const states = () => text(connect(this.running.haproxySocket).end('show stat\n'));
    for (let round = 0; round < 150 && /,(\* )?INI,/.test(await states()); round++) await setTimeout(100);
  }

  async #reach(machine, who, url, expected, { issuer = this.issuer, env } = {}) {
    const step = `${who} reaching ${url}`;
    const command = [...CURL, '--cacert', authority(issuer).certificate, url];
    const { stdout, stderr } = await retried(machine, command, { env });
    if (stdout !== expected) throw new Stop(step, stderr || 'something else answers');
  }

  #reachApi(nodes) {
    const api = (label) => `https://${label}.${this.domain}:6443/readyz`;
    return each([undefined, ...nodes], (node) =>
      node
        ? this.#reach(node.machine, node.host, api('api-int'), 'api')
        : this.#reach(this.running.bastion, 'the installer', api('api'), 'api', { issuer: 'installer' }),
    );
  }

  async #join(node) {
    const role = fileIn(await node.ignite(node.ignitionUrl), ROLE_FILE)?.slice('data:,'.length);
    if (role !== node.role) throw node.stop('Ignition', `it became ${role ?? 'a bootstrap machine'}`);
    await Promise.all([node.findName(), node.pullRelease()]);
  }

  async #bootstrap(node) {
    const rootCa = fileIn(await node.ignite(node.ignitionUrl), '/opt/openshift/tls/root-ca.crt');
    this.issuer = ['installer', 'earlier-installer'].find((run) =>
      rootCa?.endsWith(btoa(authority(run).pem)),
    );
    if (!this.issuer) throw node.stop('Ignition', 'it did not get bootstrap.ign');
    await node.pullRelease();
    return startMember(node.machine, this, { hasApi: true });
  }

  /** The operators on the masters test their own routes, by way of the cluster's proxy settings. */
  #reachRouters(masters) {
    const urls = [`https://oauth-openshift.apps.${this.domain}/`, `http://canary.apps.${this.domain}/`];
    return each(masters, ({ machine, host }) =>
      each(urls, (url) => this.#reach(machine, host, url, 'router', { env: this.config.env })),
    );
  }

  async run() {
    const { running, config } = this;
    const nodes = [];
    for (const node of running.site.nodes)
      nodes.push(new Node(node, await running.plugIn(node.host, node.mac), config));
    const having = (role) => nodes.filter((node) => node.role === role);
    const [[bootstrap], masters, workers] = ['bootstrap', 'master', 'worker'].map(having);

    await each(nodes, (node) => node.takeLease());
    refuseRepeats(nodes, 'address', 'lease');
    for (const node of nodes) node.ignitionUrl = await firstBoot(running, node);

    const temporary = await this.#bootstrap(bootstrap);
    await this.#letBalancerSettle();
    await each(masters, (node) => this.#join(node));
    await this.#reachApi([bootstrap, ...masters]);
    if (config.masters !== masters.length) throw new Stop('etcd', `it waits for ${config.masters} masters`);
    if (config.addressesForPods < 64) throw new Stop('the pods', 'a node has too few addresses for them');

    await temporary.stop();
    const routers = config.mastersSchedulable ? masters : workers;
    await each([...masters, ...routers.filter(({ role }) => role === 'worker')], (node) =>
      startMember(node.machine, this, { hasApi: node.role === 'master', hasRouter: routers.includes(node) }),
    );
    await this.#letBalancerSettle();
    await each(workers, (node) => this.#join(node));
    refuseRepeats([...masters, ...workers], 'hostName', 'kubelet');
    await this.#reachApi([...masters, ...workers]);
    await this.#reachRouters(masters);
  }
}

/** Gives the Stop, or undefined when the install finishes. */
export async function dryInstall(running) {
  try {
    return await new DryInstall(running).run();
  } catch (error) {
    if (error instanceof Stop) return error;
    throw error;
  }
}
