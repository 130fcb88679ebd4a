// The `route` command: says whether a node and this shell reach a URL directly or through a proxy, and why.
import type { Cluster } from '../cluster/cluster.js';
import { clientsThatDiffer, explainNearMisses } from '../cluster/proxy/route-notes.js';
import { shellProxyRules, shellVariable, type Environment, type Route } from '../cluster/proxy/rules.js';
import { prepare } from '../engine/prepare.js';
import { assertReadableConfig } from '../engine/readable-config.js';
import { createRedactor, environmentSecrets, printable } from '../engine/redact.js';
import { NoConfigError } from '../input/configs.js';
import { hasBrokenLogin, MASK, urlSecrets, withoutLogin } from '../util/urls.js';
import { UserError } from '../util/user-error.js';
import type { InputFlags } from './flags.js';
import type { Io } from './io.js';
import { inputOptions, runtimeOf } from './runtime.js';

function describeRoute(route: Route, url: string, listName: string): string {
  if (route.via === 'proxy')
    return `through ${route.proxy.url} (${route.setting}), since no entry of ${listName} matches`;
  if (route.via === 'unusable-proxy')
    return `nowhere: ${route.setting} is not a usable http or https proxy URL`;
  if (route.reason === 'entry') return `direct, by the entry "${route.entry}" of ${listName}`;
  return route.reason === 'loopback'
    ? 'direct, as loopback always is'
    : `direct, since no proxy is set for ${url.split(':')[0]}`;
}

function routeLines(who: string, url: string, route: Route, env: Environment, listName: string): string[] {
  const entries = (shellVariable(env, 'NO_PROXY')?.value ?? '').split(',').map((entry) => entry.trim());
  const others = clientsThatDiffer(url, env, route);
  const notes = [
    ...(route.via === 'proxy' ? explainNearMisses(url, entries.filter(Boolean)) : []),
    ...(others.length > 0
      ? [`Would ${route.via === 'direct' ? 'use a proxy' : 'go direct'} instead: ${others.join(', ')}.`]
      : []),
  ];
  return [
    `  ${who.padEnd(12)}${describeRoute(route, url, listName)}`,
    ...notes.map((note) => `${' '.repeat(14)}${note}`),
  ];
}

function nodeLines(url: string, cluster: Cluster | undefined): string[] {
  if (!cluster) return ['  A node:     unknown, since there is no install-config.yaml here; --dir names one'];
  const { proxy } = cluster;
  // Nodes export the upper-case variables only.
  const env = {
    HTTP_PROXY: proxy?.http?.url,
    HTTPS_PROXY: proxy?.https?.url,
    NO_PROXY: proxy?.effectiveNoProxy.join(','),
  };
  return routeLines(
    'A node:',
    url,
    proxy?.route(url) ?? { via: 'direct', reason: 'no-proxy-set' },
    env,
    'the effective noProxy',
  );
}

export async function route(given: string[], flags: InputFlags, io: Io): Promise<number> {
  const urls = given.map((text) => (text.includes('://') ? text : `https://${text}`));
  if (!urls.every((url) => /^https?:\/\//i.test(url) && URL.canParse(url) && !hasBrokenLogin(url)))
    throw new UserError('route takes http and https URLs, or host names.');
  const runtime = runtimeOf(io);
  const { env } = runtime.host;
  const prepared = await prepare(inputOptions(undefined, flags), runtime).catch((error: unknown) => {
    if (error instanceof NoConfigError && flags.dir === undefined) return undefined;
    throw error;
  });
  if (prepared) await assertReadableConfig(prepared, runtime);
  const shell = shellProxyRules(env);
  const listName = shellVariable(env, 'NO_PROXY')?.name ?? 'NO_PROXY';
  const blocks = urls.map((url) =>
    [
      withoutLogin(url) === url ? url : withoutLogin(url).replace('//', `//${MASK}@`),
      ...nodeLines(url, prepared?.cluster),
      ...routeLines('This shell:', url, shell.route(url), env, listName),
    ].join('\n'),
  );
  const redact = prepared?.redact ?? createRedactor(environmentSecrets(env));
  const redactTokens = createRedactor(urls.map(withoutLogin).flatMap(urlSecrets));
  io.stdout.write(printable(redact(redactTokens(`${blocks.join('\n\n')}\n`))));
  return 0;
}
