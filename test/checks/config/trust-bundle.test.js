import { authorityPem, serverCredentials } from '../../site/certificates.ts';
import { offline, sets } from '../../support/configs.js';
import { testCases } from '../../support/cases.js';

const tidy = (pem) => `${pem.replaceAll('\r', '').trim()}\n`;
const CA = tidy(authorityPem('Example Site CA'));
const leaf = (options) => tidy(serverCredentials({ names: ['mirror.example.com'], ...options }).cert);
const bundle = (additionalTrustBundle) => sets({ additionalTrustBundle });
const found = (status, code) => [`${status} config.trust-bundle additionalTrustBundle ${code}`];

describe('config.trust-bundle', () => {
  testCases(offline, [
    {
      when: 'names a comment after the BEGIN marker',
      change: bundle(CA.replace('\n', ' # site CA\n')),
      finds: found('fail', 'invalid-block'),
      says: /text after the BEGIN marker/,
    },
    {
      when: 'names one after the END marker of a skipped block',
      change: bundle(`${CA.trim()} # site CA\n${CA}`),
      finds: found('warn', 'skipped-block'),
      says: /text after the END marker/,
    },
    {
      when: 'passes CAs with text before each',
      change: bundle(`# first\n${CA}\n# second\n${CA}`),
      finds: [],
    },
    {
      when: 'fails a blank line at the end',
      change: bundle(`${CA}\n`),
      finds: found('fail', 'invalid-block'),
    },
    {
      when: 'fails a folded bundle',
      change: bundle(CA.replaceAll('\n', ' ')),
      finds: found('fail', 'invalid-block'),
    },
    {
      when: 'fails a comment on the BEGIN line',
      change: bundle(CA.replace('\n', ' # CA\n')),
      finds: found('fail', 'invalid-block'),
    },
    {
      when: 'fails a certificate that lacks a line',
      change: bundle(CA.split('\n').toSpliced(3, 1).join('\n')),
      finds: found('fail', 'not-a-certificate'),
    },
    {
      when: 'warns of a block that is passed over',
      change: bundle(`# CAs\n ${CA}${CA}`),
      finds: found('warn', 'skipped-block'),
    },
    {
      when: 'warns of an expired certificate',
      change: bundle(leaf({ expired: true })),
      finds: found('warn', 'expired'),
    },
    {
      when: 'warns of one that expires soon',
      change: (scenario) => bundle(CA)(Object.assign(scenario, { clockAheadMs: 3640 * 86_400_000 })),
      finds: found('warn', 'expiring'),
    },
    { when: 'warns of one that is not a CA', change: bundle(leaf()), finds: found('warn', 'not-a-ca') },
  ]);
});
