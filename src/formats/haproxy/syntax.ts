// Finds the word of a line that every HAProxy refuses, or that we do not understand.
import {
  BIND_OPTIONS,
  GLOBAL_KEYWORDS,
  meantWord,
  OTHER_SECTIONS,
  PASTED,
  PROXY_KEYWORDS,
  PROXY_SECTIONS,
  SECOND_WORDS,
  SERVER_OPTIONS,
} from './vocabulary.js';
import { hasVariable, milliseconds, splitAddress } from './words.js';

/** `refusal` never quotes the line, which may hold a password. Without it, the line is only not understood. */
type Objection = { refusal?: string } | undefined;

const SECTIONS = ['global', ...PROXY_SECTIONS, ...OTHER_SECTIONS];
const MAX_PORT = 65535;
/** A section and a line, which look misplaced or misspelt and are not. */
const UNDOES_A_SETTING = /^(global no|\w+ default option) /;

function checkWord(word: string, known: string[]): Objection {
  if (known.includes(word)) return undefined;
  const meant = meantWord(word, known);
  return { refusal: meant && `"${meant}" is misspelt` };
}

/** Older versions read only the first letter of a unit. */
function checkTime(time: string): Objection {
  if (milliseconds(time) !== undefined) return undefined;
  return { refusal: /^\d*[usmhd]/.test(time) ? undefined : 'a time needs a number and a unit, as in 10s' };
}

function checkOptions(words: string[], options: string[]): Objection {
  const names = options.map((each) => each.replace('=', ''));
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    const objection = checkWord(word, names);
    if (objection) return objection;
    if (!options.includes(`${word}=`)) continue;
    const value = words[++at];
    if (value === undefined) return word === 'verify' ? { refusal: '"verify" has no value' } : {};
    if (word.endsWith('inter') && checkTime(value)) return checkTime(value);
    // The cluster's certificates are from an authority that may not exist yet.
    if (word === 'verify' && value !== 'none') return checkWord(value, ['none', 'required']) ?? {};
  }
  return undefined;
}

function checkBind([addresses = '', ...options]: string[]): Objection {
  const isBad = (address: string): boolean => {
    const port = Number(/^[^<]*:(\d+)(-\d+)?$/.exec(address)?.[1]);
    return !/^$|^\/|@/.test(address) && !(port > 0 && port <= MAX_PORT);
  };
  if (addresses.split(',').some(isBad))
    return { refusal: '"bind" needs an address and a port, as in *:6443' };
  return checkOptions(options, BIND_OPTIONS);
}

function checkServer([, address, ...options]: string[]): Objection {
  if (address === undefined) return { refusal: '"server" needs a name and then an address' };
  return Number(splitAddress(address).port) > MAX_PORT ? {} : checkOptions(options, SERVER_OPTIONS);
}

function checkLog(words: string[]): Objection {
  if (words.length === 1) return checkWord(words[0] ?? '', ['global']);
  return words.some((word) => /^(local[0-7]|daemon|user|syslog)$/.test(word)) ? undefined : {};
}

function checkProxyLine(section: string, [keyword = '', ...rest]: string[]): Objection {
  const isMisplaced =
    keyword === 'server' ? /defaults|frontend/.test(section) : keyword === 'bind' && section === 'defaults';
  if (isMisplaced) return { refusal: `"${keyword}" does not belong in a ${section} section` };
  if (keyword === 'no') return checkProxyLine(section, rest.slice(0, 2));
  if (keyword === 'bind') return checkBind(rest);
  if (keyword === 'server') return checkServer(rest);
  if (keyword === 'default-server') return checkOptions(rest, SERVER_OPTIONS);
  const [second = '', third = ''] = rest;
  const secondWords = SECOND_WORDS.get(keyword);
  const objection = secondWords && checkWord(second, secondWords);
  return objection ?? (keyword === 'timeout' ? checkTime(third) : undefined);
}

/** `section` is the word that opened the line's section, if any did. */
export function objectionTo(words: string[], section: string | undefined): Objection {
  const [keyword = ''] = words;
  if (keyword.startsWith('.') || hasVariable(keyword)) return undefined;
  if (section === undefined)
    return { refusal: checkWord(keyword, SECTIONS)?.refusal ?? 'the line is outside any section' };
  if (UNDOES_A_SETTING.test(`${section} ${words.join(' ')}`)) return {};
  if (PASTED.test(keyword)) return { refusal: 'the line is not configuration' };
  const [own, others] =
    section === 'global' ? [GLOBAL_KEYWORDS, PROXY_KEYWORDS] : [PROXY_KEYWORDS, GLOBAL_KEYWORDS];
  if (!own.includes(keyword))
    return others.includes(keyword)
      ? { refusal: `"${keyword}" does not belong in a ${section} section` }
      : checkWord(keyword, [...own, ...SECTIONS]);
  if (words.some(hasVariable)) return undefined;
  if (keyword === 'log') return checkLog(words.slice(1));
  return section === 'global' ? undefined : checkProxyLine(section, words);
}
