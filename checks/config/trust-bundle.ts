import { X509Certificate } from 'node:crypto';
import { defineBuiltIn } from '../../src/built-in.js';
import { configFindings } from './lib/config-findings.js';

const FIELD = 'additionalTrustBundle';
const EXPIRING_MS = 30 * 24 * 3_600_000;
/** As Go's decoder sees blocks: each marker alone on its line, from the margin. */
const BLOCK = /^-----BEGIN ([A-Z0-9 ]+)-----[ \t\r]*\n[^-]*^-----END \1-----[ \t\r]*(\n|$)/gm;
const LAYOUT = `Write "${FIELD}: |", then the certificates, with every line indented alike and nothing after the last.`;

export default defineBuiltIn({
  id: 'config.trust-bundle',
  title: 'The trust bundle parses, and its certificates are current CAs',
  consequence: 'The installer refuses the file.',
  offline: true,
  explain: {
    does: 'Parses additionalTrustBundle as the installer does. Warns of a certificate that has expired, expires within 30 days, or is not a CA.',
    fix: LAYOUT,
    waive: "The warnings, for a certificate that nothing uses or a server's self-signed one.",
  },
  symptoms: [
    {
      pattern: /additionalTrustBundle: Invalid value/,
      cause: 'The trust bundle is not well-formed PEM.',
      likelihood: 'likely',
    },
  ],
  skip: ({ cluster }) =>
    cluster.config.additionalTrustBundle ? undefined : 'The config has no trust bundle.',
  run({ cluster, now }) {
    const { fail, warn, orPass } = configFindings(cluster);
    const text = cluster.config.additionalTrustBundle ?? '';
    const blocks = [...text.matchAll(BLOCK)];
    const last = blocks.at(-1);
    if (!last)
      fail(
        FIELD,
        'invalid-block',
        'The trust bundle holds no PEM block that the installer can read.',
        LAYOUT,
      );
    else if (last.index + last[0].length < text.length)
      fail(
        FIELD,
        'invalid-block',
        'The trust bundle has something after its last readable certificate, and the installer allows not even a blank line there.',
        LAYOUT,
      );
    else if (text.split('-----BEGIN').length - 1 > blocks.length) {
      warn(
        FIELD,
        'skipped-block',
        'A certificate in the trust bundle is indented unevenly or has text beside its BEGIN line.',
        LAYOUT,
        { consequence: 'It is left out without a word.' },
      );
    }
    blocks.forEach(([pem, type], index) => {
      let certificate: X509Certificate;
      try {
        certificate = new X509Certificate(pem);
      } catch {
        return fail(
          FIELD,
          'not-a-certificate',
          `Block ${index + 1} of the trust bundle (${type}) is not a whole certificate.`,
          'Keep only certificates, and copy each one whole.',
        );
      }
      const [name, end] = [
        `The certificate "${certificate.subject?.replaceAll('\n', ', ')}"`,
        new Date(certificate.validTo),
      ];
      const left = end.getTime() - now().getTime();
      const consequence = 'The nodes may not trust the servers that rely on it.';
      if (left < EXPIRING_MS) {
        warn(
          FIELD,
          left < 0 ? 'expired' : 'expiring',
          `${name} ${left < 0 ? 'expired' : 'expires'} on ${end.toISOString().slice(0, 10)}.`,
          'Replace it with its successor.',
          { consequence },
        );
      } else if (!certificate.ca)
        warn(FIELD, 'not-a-ca', `${name} is not a CA.`, 'Add the CA that issued it.', { consequence });
    });
    return orPass(
      FIELD,
      `Holds ${blocks.length} current CA ${blocks.length === 1 ? 'certificate' : 'certificates'}.`,
    );
  },
});
