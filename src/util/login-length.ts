// Finds where `user:password@` ends in a URL, so that the login can be hidden.
//
// A URL parser ends the login at the first `/`, `?` or `#`. People write those in passwords without escaping them, so
// a parser reads `admin:pa/ss@bmc.example.com` as the server `admin:pa`, and leaves the password in view. This file
// goes by what the text around each `@` looks like instead. Every function here gets the text after the scheme.

const IPV6 = String.raw`\[[\da-f:.]+\]`;
const IPV4 = String.raw`\d+(\.\d+){3}`;
const PORT = String.raw`(:\d{1,5})?`;
/** A host in a boot menu or a config file may hold a `${variable}`. */
const HOST_OR_VARIABLE = `(${IPV6}|[\\w.\${}-]+)`;

// In these patterns `)` can end a server, because GRUB writes `(http,SERVER)/PATH`.

/** Any one word. It could as well be a piece of a password. */
const POSSIBLE_SERVER = new RegExp(String.raw`^(${IPV6}|[\w.-]+)${PORT}([/?#)\s"',;]|$)`, 'i');
/** An address, localhost, or a name of three or more labels. A user or a password seldom looks like that. */
const LIKELY_SERVER = new RegExp(
  String.raw`^(${IPV6}|localhost|[\w-]+(\.[\w-]+){2,}\.?)${PORT}([/?#)]|$)`,
  'i',
);
/** Further on, `@` and a likely server with a path. What comes first, such as `j.r.doe:12/`, is then part of the login. */
const LIKELY_SERVER_LATER = new RegExp(
  String.raw`^[a-z][^?]*@(${IPV6}|${IPV4}|([\w-]+\.){2,}[a-z]+)${PORT}[/)]`,
  'i',
);
const AT_SERVER = new RegExp(String.raw`@${HOST_OR_VARIABLE}(:\d+)?([/)\s"']|$)`, 'i');
const AT_SERVER_AND_PATH = new RegExp(String.raw`@${HOST_OR_VARIABLE}(:\d+)?[/)]`, 'i');

/** `host` or `host:port`. A port of zeros is a masked variable. */
const HOST_AND_PORT = /^[^:]+(:\d{1,5}|:0+)?$/;
/** `host/`, `host:port/` or `host:${port}/`. */
const HOST_AND_PATH = /^[^:/]+(:\d+|:\$\{\w+\})?\//;
const QUERY_START = /\?[\w-]+=/;

/** The patterns see no more than this, which keeps them quick on a huge line. */
const LONGEST_SERVER = 270;

function matchesAt(pattern: RegExp, text: string, offset: number): boolean {
  return pattern.test(text.slice(offset, offset + LONGEST_SERVER));
}

/** A variable such as `${net0/ip}` may hold `/` or `:`. Zeros of the same length keep every offset. */
function maskVariables(text: string): string {
  return text.replace(/\$\{[^${}]*\}/g, (variable) => '0'.repeat(variable.length));
}

function offsetsAfterAtSigns(text: string): number[] {
  return [...text.matchAll(/@/g)].map(({ index }) => index + 1);
}

/** The length of the login, with its `@`, or 0. */
export function loginLength(afterScheme: string): number {
  const text = maskVariables(afterScheme);
  const [authority = ''] = text.split(/[/?#]/, 1);
  const parsersEnd = authority.lastIndexOf('@') + 1;

  // The parser is right if there is no password, or if it found a likely server and no better one follows.
  if (!authority.includes(':')) return parsersEnd;
  if (matchesAt(LIKELY_SERVER, text, parsersEnd) && !matchesAt(LIKELY_SERVER_LATER, text, parsersEnd))
    return parsersEnd;

  // Otherwise the login may run on to a later `@`. If the URL is valid as the parser reads it, ask for more
  // evidence: an `@` in the query does not count, and one in the path counts only before a possible server.
  const isValidAsParsed = HOST_AND_PORT.test(authority.slice(parsersEnd));
  const [searched = ''] = isValidAsParsed ? text.split(QUERY_START, 1) : [text];
  const laterEnds = offsetsAfterAtSigns(searched).filter((end) => end > parsersEnd);
  return (
    laterEnds.find((end) => matchesAt(LIKELY_SERVER, text, end)) ??
    laterEnds.findLast((end) => !isValidAsParsed || matchesAt(POSSIBLE_SERVER, text, end)) ??
    parsersEnd
  );
}

/** The same, where more text may follow the URL. A space usually ends a URL, but a password may hold spaces too. */
export function loginLengthInLine(restOfLine: string): number {
  const [word = ''] = restOfLine.split(/\s/, 1);
  const lengthInWord = loginLength(word);
  const hasServer =
    matchesAt(LIKELY_SERVER, word, lengthInWord) || HOST_AND_PATH.test(word.slice(lengthInWord));
  const startsWithUserAndColon = /^[^/[]*:/.test(word);
  if (hasServer || !startsWithUserAndColon) return lengthInWord;

  // In `http://proxy:3128 or ask admin@example.com`, the mail address must not be taken for the URL's server.
  const mayEndInPort = /:\d+$/.test(word);
  const later = (mayEndInPort ? AT_SERVER_AND_PATH : AT_SERVER).exec(restOfLine.slice(word.length));
  return later ? word.length + later.index + 1 : lengthInWord;
}
