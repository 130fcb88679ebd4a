import { parseAllDocuments } from 'yaml';
import { pickList, pickText } from '../util/json.js';

const LISTS: Record<string, string> = {
  ImageDigestMirrorSet: 'imageDigestMirrors',
  ImageContentSourcePolicy: 'repositoryDigestMirrors',
};
/** Operators may use images from the release's repositories, and get a mirror of those few. */
const NOT_FOR_THE_RELEASE = /(^|-)(operator|generic)-\d|-index\b/;
const REPOSITORY = /^\w[\w.-]*(:\d+)?(\/[\w.-]+)*$/;
const MAX_LENGTH = 2 ** 21;

function documentsOf(text: string): unknown[] {
  try {
    return parseAllDocuments(text, { logLevel: 'silent' })
      .filter(({ errors }) => errors.length === 0)
      .map((document): unknown => document.toJS());
  } catch {
    return [];
  }
}

/** The entries of each IDMS and ICSP in a file, but for those of operators. Empty for any other file. */
export function parseMirrorSets(text: string): { source: string; mirrors: string[] }[] {
  if (text.length > MAX_LENGTH || !text.includes('DigestMirrors')) return [];
  return documentsOf(text)
    .filter((document) => !NOT_FOR_THE_RELEASE.test(pickText(document, 'metadata', 'name')))
    .flatMap((document) => pickList(document, 'spec', LISTS[pickText(document, 'kind')] ?? ''))
    .map((entry) => ({
      source: pickText(entry, 'source'),
      mirrors: pickList(entry, 'mirrors')
        .map((mirror) => pickText(mirror))
        .filter((mirror) => REPOSITORY.test(mirror)),
    }));
}
