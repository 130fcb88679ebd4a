/** A node's registries.conf, for the config's `imageDigestSources`. */
export function registriesConf(sources = []) {
  return sources
    .flatMap(({ source, mirrors, sourcePolicy }) => [
      `[[registry]]\nlocation = "${source}"\nmirror-by-digest-only = true\nblocked = ${sourcePolicy === 'NeverContactSource'}\n`,
      ...(mirrors ?? []).map((mirror) => `[[registry.mirror]]\nlocation = "${mirror}"\n`),
    ])
    .join('');
}
