// Reads the ImageDigestMirrorSet and ImageContentSourcePolicy files that oc-mirror writes.
import { parseAllDocuments } from 'yaml';
import { pickList, pickText } from '../util/json.js';

const LIST_KEY_BY_KIND: Record<string, string> = {
  ImageDigestMirrorSet: 'imageDigestMirrors',
  ImageContentSourcePolicy: 'repositoryDigestMirrors',
};
/** The names of the sets for operators. These may list the release's repositories too, but mirror only a few images. */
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

/** The entries of each set in a file, except the sets for operators. Empty for any other kind of file. */
export function parseMirrorSets(text: string): { source: string; mirrors: string[] }[] {
  if (text.length > MAX_LENGTH || !text.includes('DigestMirrors')) return [];
  return documentsOf(text)
    .filter((document) => !NOT_FOR_THE_RELEASE.test(pickText(document, 'metadata', 'name')))
    .flatMap((document) => pickList(document, 'spec', LIST_KEY_BY_KIND[pickText(document, 'kind')] ?? ''))
    .map((entry) => ({
      source: pickText(entry, 'source'),
      mirrors: pickList(entry, 'mirrors')
        .map((mirror) => pickText(mirror))
        .filter((mirror) => REPOSITORY.test(mirror)),
    }));
}
