/** Without its login and its query, either of which may be a secret. */
export function shownUrl(url: string): string {
  return url.replace(/^([a-z]+:\/\/)[^/]*@/i, '$1').replace(/[?#].*/s, '');
}
