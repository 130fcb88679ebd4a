import type { X509Certificate } from 'node:crypto';
import { defineBuiltIn, type Context } from '../../src/built-in.js';
import { parseBundle, parseCertificate, type Bundle } from '../../src/formats/pem.js';
import { orPass } from '../shared/findings.js';
import { applyRules, codesOf, type Rule, type Violation } from './lib/rules.js';

const FIELD = 'additionalTrustBundle';
const EXPIRING_MS = 30 * 24 * 3_600_000;
const LAYOUT_FIX = `Write "${FIELD}: |", then the certificates, with every line indented alike and nothing after the last.`;
const MAY_DISTRUST = 'The nodes may not trust the servers that rely on it.';

function bundleOf({ cluster }: Context): Bundle {
  return parseBundle(cluster.config.additionalTrustBundle ?? '');
}

/** A cache: several rules need the certificates, and a bundle with every public root is slow to parse. */
const parsed = new WeakMap<Context, (X509Certificate | undefined)[]>();

/** One entry for each PEM block. Undefined for a block that is not a certificate. */
function parsedBlocks(context: Context): (X509Certificate | undefined)[] {
  const certificates =
    parsed.get(context) ?? bundleOf(context).blocks.map(({ pem }) => parseCertificate(pem));
  parsed.set(context, certificates);
  return certificates;
}

function certificatesOf(context: Context): X509Certificate[] {
  return parsedBlocks(context).filter((certificate) => certificate !== undefined);
}

function certificateLabel({ subject }: X509Certificate): string {
  return `The certificate "${subject?.replaceAll('\n', ', ')}"`;
}

function validityOf({ validTo }: X509Certificate, { now }: Context): 'expired' | 'expiring' | 'current' {
  const left = new Date(validTo).getTime() - now().getTime();
  if (left < 0) return 'expired';
  return left < EXPIRING_MS ? 'expiring' : 'current';
}

function expiryRule(code: 'expired' | 'expiring', verb: string): Rule {
  return {
    code,
    source: 'Go crypto/x509: Certificate.isValid',
    severity: 'warn',
    consequence: MAY_DISTRUST,
    find: (context) =>
      certificatesOf(context)
        .filter((certificate) => validityOf(certificate, context) === code)
        .map((certificate) => ({
          at: FIELD,
          message: `${certificateLabel(certificate)} ${verb} on ${new Date(certificate.validTo).toISOString().slice(0, 10)}.`,
          fix: 'Replace it with the renewed certificate.',
        })),
  };
}

/** YAML keeps a comment inside a block as text, and Go then sees no marker. */
function textAfterMarker({ cluster }: Context): Violation | undefined {
  const [, marker] =
    /^-----(BEGIN|END) [A-Z ]+-----(?!.*-----)[ \t]*\S/m.exec(cluster.config.additionalTrustBundle ?? '') ??
    [];
  if (!marker) return undefined;
  return {
    at: FIELD,
    message: `The trust bundle has text after the ${marker} marker of a certificate, so the installer cannot read that certificate.`,
    fix: 'Leave the marker alone on its line. Put any comment on its own line above the certificate.',
  };
}

const RULES: Rule[] = [
  {
    code: 'invalid-block',
    source: 'installer: validate.CABundle',
    find(context) {
      const { blocks, hasTextAfterLastBlock } = bundleOf(context);
      if (blocks.length > 0 && !hasTextAfterLastBlock) return undefined;
      const message = hasTextAfterLastBlock
        ? 'The trust bundle has something after its last readable certificate. The installer allows nothing there, not even a blank line.'
        : 'The trust bundle contains no PEM block that the installer can read.';
      return textAfterMarker(context) ?? { at: FIELD, message, fix: LAYOUT_FIX };
    },
  },
  {
    code: 'skipped-block',
    source: 'Go encoding/pem: Decode',
    severity: 'warn',
    consequence: 'The installer silently leaves that certificate out.',
    find(context) {
      const { blocks, hasTextAfterLastBlock, hasSkippedBlock } = bundleOf(context);
      if (blocks.length === 0 || hasTextAfterLastBlock || !hasSkippedBlock) return undefined;
      const message =
        'A certificate in the trust bundle is indented unevenly or has text beside its BEGIN line.';
      return textAfterMarker(context) ?? { at: FIELD, message, fix: LAYOUT_FIX };
    },
  },
  {
    code: 'not-a-certificate',
    source: 'installer: validate.CABundle',
    find: (context) =>
      bundleOf(context).blocks.flatMap(({ type }, index) => {
        if (parsedBlocks(context)[index]) return [];
        const message = `Block ${index + 1} of the trust bundle (${type}) is not a complete certificate.`;
        return { at: FIELD, message, fix: 'Keep only certificates, and copy each one completely.' };
      }),
  },
  expiryRule('expired', 'expired'),
  expiryRule('expiring', 'expires'),
  {
    code: 'not-a-ca',
    source: 'Go crypto/x509: Certificate.CheckSignatureFrom',
    severity: 'warn',
    consequence: MAY_DISTRUST,
    find: (context) =>
      certificatesOf(context)
        .filter((certificate) => !certificate.ca && validityOf(certificate, context) === 'current')
        .map((certificate) => ({
          at: FIELD,
          message: `${certificateLabel(certificate)} is not a CA.`,
          fix: 'Add the CA that issued it.',
        })),
  },
];

export default defineBuiltIn({
  id: 'config.trust-bundle',
  title: 'The trust bundle parses, and its certificates are current CAs',
  consequence: 'The installer refuses the file.',
  offline: true,
  codes: codesOf(RULES),
  explain: {
    does: [
      'Parses additionalTrustBundle as the installer does.',
      'Fails when it has no readable PEM block, has anything after the last one, or has a block that is not a complete certificate.',
      'Warns when the installer would silently skip a certificate, as it does one that is indented unevenly.',
      'Warns when a certificate has expired, expires within 30 days, or is not a CA.',
    ],
    fix: LAYOUT_FIX,
    waive: "Only the warnings: for a certificate that nothing uses, or a server's self-signed certificate.",
  },
  skip: ({ cluster }) =>
    cluster.config.additionalTrustBundle ? undefined : 'The config has no trust bundle.',
  run(context) {
    const count = bundleOf(context).blocks.length;
    const message = `The trust bundle has ${count} current CA ${count === 1 ? 'certificate' : 'certificates'}.`;
    return orPass(applyRules(RULES, context), FIELD, message);
  },
});
