import assert from 'node:assert/strict';
import { startIpmi } from './daemons/ipmi.js';
import { withLab } from './support/lab.js';
import { assertFindings } from './support/scenario.js';
import { upi } from './support/sites.js';

const SERVER = '192.0.2.123';

function siteWithServer() {
  return { ...upi(), addresses: [SERVER] };
}

async function shown(lab, { reproduce }) {
  const { stdout, stderr } = await lab.run(['bash', '--norc', '-c', reproduce]);
  return stdout + stderr;
}

/** chronyd cannot be told what dispersion to claim, so it is the client here, and this is the server. */
function ntpServer(dispersionSeconds) {
  return `
    const socket = require('node:dgram').createSocket('udp4');
    socket.on('message', (request, { address, port }) => {
      const reply = Buffer.alloc(48);
      reply.set([0x24, 2, 6, 0xec]);
      reply.writeUInt32BE(${dispersionSeconds} * 2 ** 16, 8);
      request.copy(reply, 24, 40, 48);
      const now = ((BigInt(Date.now()) + 2208988800000n) << 32n) / 1000n;
      for (const at of [16, 32, 40]) reply.writeBigUInt64BE(BigInt.asUintN(64, now), at);
      socket.send(reply, port, address);
    });
    socket.bind(123, '${SERVER}', () => console.log('serving'));`;
}

describe("an NTP server's root dispersion, against chronyd as the client", () => {
  for (const [seconds, isUsed] of [
    [2.5, true],
    [3.5, false],
    [10, false],
  ]) {
    it(`${seconds} s is ${isUsed ? 'used' : 'refused'} by both`, () =>
      withLab({ ...siteWithServer(), settings: { ntpServers: [SERVER] } }, async (lab) => {
        await lab.site.daemon([process.execPath, '-e', ntpServer(seconds)], /serving/);
        assertFindings(
          await lab.check('--only', 'time'),
          isUsed ? [] : [`warn time.clock ${SERVER}:123 ntp-too-distant`],
        );
        const chronyd = await lab.run(['chronyd', '-Q', '-t', '5', `server ${SERVER} iburst maxsamples 1`]);
        assert.equal(/System clock wrong by/.test(chronyd.stderr), isUsed, chronyd.stderr);
      }));
  }
});

describe('IPMI, against ipmi_sim', () => {
  it('gives a command that tells a BMC that is off from one that answers', () => {
    const site = siteWithServer();
    const bmc = { address: `ipmi://${SERVER}`, username: 'admin', password: 'invented' };
    site.config.platform = { baremetal: { hosts: [{ name: 'master0', bmc }] } };
    return withLab(site, async (lab) => {
      const check = () => lab.check('--only', 'bmc', '--method', 'ipi');
      const off = await check();
      assertFindings(off, [`fail bmc.reach ${SERVER}:623 closed`]);
      assert.match(await shown(lab, off.problems[0]), /no IPMI answer/);
      await startIpmi(lab.site, SERVER);
      assertFindings(await check(), []);
      assert.equal(await shown(lab, off.problems[0]), 'IPMI answers\n');
    });
  });
});
