/** A node's registries.conf, for the config's `imageDigestSources`. Entries with one source are merged, as on a node. */
export function registriesConf(entries = []) {
  return [...new Set(entries.map(({ source }) => source))]
    .flatMap((source) => {
      const own = entries.filter((each) => each.source === source);
      const isBlocked = own.some(({ sourcePolicy }) => sourcePolicy === 'NeverContactSource');
      return [
        `[[registry]]\nlocation = "${source}"\nmirror-by-digest-only = true\nblocked = ${isBlocked}\n`,
        ...own
          .flatMap(({ mirrors }) => mirrors ?? [])
          .map((mirror) => `[[registry.mirror]]\nlocation = "${mirror}"\n`),
      ];
    })
    .join('');
}
