const SPELLINGS = [/^\w\w(:\w\w){5}$/, /^\w\w(-\w\w){5}$/, /^\w{4}(\.\w{4}){2}$/];

/** In lower case with colons, for the spellings of six octets that Go accepts. Else undefined. */
export function canonicalMac(text: string): string | undefined {
  if (!SPELLINGS.some((spelling) => spelling.test(text))) return undefined;
  const digits = text.replace(/[:.-]/g, '').toLowerCase();
  return /^[\da-f]+$/.test(digits) ? digits.replace(/..(?!$)/g, '$&:') : undefined;
}
