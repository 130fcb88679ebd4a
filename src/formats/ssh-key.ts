// Reads SSH public keys in the format of authorized_keys.
const KEY_LINE = /(?:^|\s)((?:ssh|ecdsa|sk)-[\w@.-]+)\s+([A-Za-z0-9+/]+=*)(?:\s|$)/;

/** A key is a sequence of fields. Each starts with its length, in four bytes. */
function readFields(blob: Buffer): { fields: Buffer[]; endsCleanly: boolean } {
  const fields: Buffer[] = [];
  let offset = 0;
  while (offset + 4 <= blob.length) {
    const start = offset + 4;
    offset = start + blob.readUInt32BE(offset);
    fields.push(blob.subarray(start, offset));
  }
  return { fields, endsCleanly: offset === blob.length };
}

function keyType(line: string): string | undefined {
  const [, type, encoded = ''] = KEY_LINE.exec(line) ?? [];
  const { fields, endsCleanly } = readFields(Buffer.from(encoded, 'base64'));
  // A certificate also holds numbers, which have no length before them.
  const isWhole = type?.includes('-cert-') || (endsCleanly && fields.length > 1);
  return isWhole && encoded.length % 4 === 0 && fields[0]?.toString() === type ? type : undefined;
}

function keyLines(text: string): string[] {
  return text.split('\n').filter((line) => /^\s*[^#\s]/.test(line));
}

/** Each key, with any options before it, apart from the free text that follows it. */
export function sshKeysAndComments(text: string): { key: string; comment: string }[] {
  return keyLines(text).map((line) => {
    const match = KEY_LINE.exec(line);
    const end = match ? match.index + match[0].length : 0;
    return { key: line.slice(0, end).trim(), comment: line.slice(end).trim() };
  });
}

export function containsPrivateKey(text = ''): boolean {
  return text.includes('PRIVATE KEY');
}

/** The type of each key. Undefined for a key that is cut short, or whose data is of another type than its line says. */
export function sshKeyTypes(text: string): (string | undefined)[] {
  return keyLines(text).map(keyType);
}
