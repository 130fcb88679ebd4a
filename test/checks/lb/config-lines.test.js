import assert from 'node:assert/strict';
import { resultsOf, testCases } from '../../support/cases.js';
import { editsHaproxy as edits, withHaproxy } from '../../support/haproxy.js';
import { ADDRESS, agent, API, API_INT, upi } from '../../support/sites.js';

const REFUSED = 'fail lb.config file would-not-start';

function offline(scenario = withHaproxy()) {
  return { ...scenario, site: undefined, args: ['--only', 'lb.config,config.names'] };
}

/** Adds lines below the one that opens a section. */
function adds(section, ...lines) {
  return edits(new RegExp(`^${section}\n`, 'm'), `$&${lines.join('\n')}\n`);
}

function all(...changes) {
  return (scenario) => changes.forEach((change) => change(scenario));
}

function passes(when, change, on) {
  const also = (outcome) =>
    assert.deepEqual(
      resultsOf(outcome, 'lb.config').map((each) => each.split(' ')[0]),
      Array(5).fill('pass'),
    );
  return { when: `passes ${when}`, on, change, finds: [], also };
}

function finds(when, change, finding, says) {
  return { when, change, finds: [finding.replace(' ', ' lb.config ')], says };
}

describe('lb.config', () => {
  describe('on a file that would not start', () => {
    const refuses = (when, change, says) => ({
      when: `fails ${when}`,
      change,
      finds: [REFUSED],
      says: [says, /haproxy -c -f/],
    });
    const repeatsName = edits('master2 192.0.2.103:80', 'master1 192.0.2.103:80');

    testCases(offline, [
      refuses('a pasted command', edits(/^/, 'vi haproxy.cfg\n'), /outside any section/),
      refuses('the end of a here-document', edits(/$/, 'EOF\n'), /not configuration/),
      refuses('a misspelt keyword in global', edits('daemon', 'deamon'), /"daemon" is misspelt/),
      refuses('a misspelt option in stats', adds('listen stats', 'option httplgo'), /"httplog" is misspelt/),
      refuses('a misspelt server option', edits('101:80 check', '101:80 chek'), /"check" is misspelt/),
      refuses('a time without a unit that exists', adds('defaults', 'timeout client 1x'), /a time needs/),
      refuses('a dropped defaults line', edits('defaults\n', ''), /"mode" does not belong in a global/),
      refuses('an address on the section line', edits('stats\n  bind', 'stats'), /"bind" line/),
      {
        ...refuses('a placeholder', edits('192.0.2.100:6443', '<bootstrap>:6443'), /neither an address/),
        blocks: ['lb.config'],
      },
      refuses('a repeated section', edits('listen stats', 'listen api'), /already has a section named api/),
      refuses('a repeated server name', repeatsName, /2\.0 or later .* named master1/),
      refuses('check-ssl without verify', adds('backend api', 'default-server check-ssl'), /"verify none"/),
      refuses('an undefined ACL', adds('listen stats', 'http-request deny if !admins'), /no acl line/),
      refuses(
        'HTTP mode in a frontend alone',
        adds('frontend http-in', 'mode http'),
        /its backend http is not/,
      ),
      finds(
        "has no verdict on another listener's missing backend",
        adds('listen stats', 'default_backend app'),
        'inconclusive file would-not-start',
      ),
      passes(
        'check-ssl where global turns verify off',
        all(adds('global', 'ssl-server-verify none'), adds('backend api', 'default-server check-ssl')),
      ),
      passes(
        'an ACL from an .if block',
        adds('listen stats', '.if defined(X)', 'acl a src 192.0.2.9', '.endif', 'http-request deny if a'),
      ),
      passes(
        'a typo in an .if block of stats',
        adds('listen stats', '.if defined(X)', 'stast enable', '.endif'),
      ),
    ]);

    testCases(withHaproxy, [
      {
        when: 'stands for the refusals of a daemon that stayed down',
        change(scenario) {
          edits('daemon', 'deamon')(scenario);
          Object.assign(scenario.servers[ADDRESS.api], { 6443: 'refused', 22623: 'refused' });
        },
        finds: [REFUSED],
        blocks: ['lb.api', 'lb.machine-config'],
      },
      finds(
        'warns of a repeated name while HAProxy runs, as 1.8 does',
        repeatsName,
        'warn file would-not-start',
      ),
      finds(
        "warns of an address on the section line while HAProxy runs, as RHEL 7's does",
        edits('stats\n  bind', 'stats'),
        'warn file would-not-start',
      ),
    ]);
  });

  describe('on a line that it does not understand', () => {
    const leavesUnverified = (section, line, passed) => ({
      when: `leaves "${line}" in ${section} unverified`,
      change: adds(section, line),
      finds: [],
      also(outcome) {
        assert.equal(
          resultsOf(outcome, 'lb.config').filter((each) => each.startsWith('pass')).length,
          passed,
        );
        const [entry] = outcome.report.unverified.filter(({ check }) => check === 'lb.config');
        assert.match(entry.step, /haproxy -c -f haproxy\.cfg/);
      },
    });

    testCases(offline, [
      leavesUnverified('global', 'nbproc 2', 0),
      leavesUnverified('global', 'no strict-limits', 0),
      leavesUnverified('defaults', 'option httpslog', 0),
      leavesUnverified('backend mcs', 'default option redispatch', 4),
      leavesUnverified('backend mcs', 'source 192.0.2.9', 4),
      leavesUnverified('backend mcs', 'default-server agent-check', 4),
      {
        when: 'does not fail HTTP/1.1 with the host as a fourth word',
        change: adds(
          'backend api',
          `option httpchk GET /readyz HTTP/1.1 ${API}`,
          'default-server check-ssl verify none',
        ),
        finds: [],
      },
      passes('one in a section that the cluster does not use', adds('listen stats', 'rate-limit sessions 5')),
      finds(
        'still fails a fault beside it',
        all(adds('backend mcs', 'source 192.0.2.9'), edits('100:22623', '100:22632')),
        'fail mcs/bootstrap wrong-port',
      ),
    ]);
  });

  describe('on who may connect', () => {
    const allows = (range) =>
      adds('frontend mcs-in', `acl nodes src ${range}`, 'tcp-request connection reject if !nodes');
    const rejected = `fail ${API_INT}:22623 nodes-rejected`;

    testCases(offline, [
      passes('an allow-list of the nodes', allows('192.0.2.0/24')),
      {
        when: 'passes one that lacks a spare worker of the DHCP file',
        finds: [],
        change(scenario) {
          allows('192.0.2.96/28')(scenario);
          scenario.settings.siteFiles.dhcpd = 'dhcpd.conf';
          scenario.files['dhcpd.conf'] =
            'host worker9.ocp.example.com { hardware ethernet 00:00:5e:00:53:09; fixed-address 192.0.2.209; }';
        },
      },
      finds('fails one of another network', allows('10.9.9.0/24'), rejected),
      finds(
        'fails one that lacks a master',
        allows('192.0.2.101 192.0.2.102'),
        rejected,
        /rejects 192\.0\.2\.103/,
      ),
      passes(
        'an accept before a reject',
        adds(
          'frontend mcs-in',
          'tcp-request content accept if { src 192.0.2.0/24 }',
          'tcp-request content reject',
        ),
      ),
      {
        when: 'leaves a list in a file unverified',
        change: allows('-f /etc/haproxy/nodes'),
        finds: [],
        also: (outcome) => assert.ok(resultsOf(outcome, 'lb.config').includes(`skip ${API_INT}:22623`)),
      },
      finds(
        'has no verdict on accept-proxy',
        edits('*:22623', '$& accept-proxy'),
        `inconclusive ${API_INT}:22623 stream-wrapped`,
      ),
      finds(
        'has no verdict on a timeout without its unit',
        adds('backend api', 'timeout server 30'),
        `inconclusive ${API}:6443 tight-limit`,
        /after 30 ms/,
      ),
      passes(
        'that timeout where a tunnel timeout replaces it',
        adds('backend api', 'timeout server 30', 'timeout tunnel 1h'),
      ),
    ]);
  });

  describe('on some wrong servers', () => {
    const sticky = adds('backend mcs', 'balance source');
    const asAgent = () => offline(withHaproxy(agent()));

    testCases(offline, [
      finds(
        'fails a backend without any master',
        edits(/.*master.*22623.*\n/g, ''),
        'fail mcs member-missing',
      ),
      finds(
        'fails a bootstrap machine of weight 0',
        edits('100:22623', '$& weight 0'),
        'fail mcs no-bootstrap',
      ),
      finds(
        'warns of one that its check keeps down',
        all(sticky, edits('102:22623', '102:22632')),
        'warn mcs/master1 wrong-port',
      ),
      finds(
        'has no verdict on one that a node may stay on',
        all(sticky, edits('102:22623', '102:6443')),
        'inconclusive mcs/master1 wrong-port',
      ),
      finds(
        'has no verdict on a master that a node may wait for',
        all(sticky, edits('102:22623 check', '102:22623')),
        'inconclusive mcs no-bootstrap',
      ),
      finds(
        "fails a typo in the health check's port",
        adds('backend api', 'default-server port 6433'),
        'fail api harmful-health-check',
        /port 6433/,
      ),
      {
        ...finds(
          'fails a missing rendezvous host',
          edits(/.*(bootstrap|master0.*22623).*\n/g, ''),
          'fail mcs member-missing',
        ),
        on: asAgent,
      },
      passes(
        'labels that are swapped between roles',
        edits(/bootstrap( \S+:6443.*\n.*)master0/, 'master0$1bootstrap'),
      ),
      passes("workers under the masters' labels", (scenario) => {
        scenario.settings.nodes = upi().settings.nodes;
        edits(/\.10(\d):(443|80) /g, '.11$1:$2 ')(scenario);
      }),
    ]);
  });
});
