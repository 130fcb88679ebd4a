// The words that we understand: keywords.ts reads them, or they do not change where a connection goes.
// Any other word is left to `haproxy -c`, unless it is one typo away from one of these.
import { distance } from 'fastest-levenshtein';

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Those that have no effect on routing. */
export const OTHER_SECTIONS = words(`userlist peers resolvers mailers cache program ring http-errors fcgi-app
  log-forward log-profile crt-store traces acme healthcheck namespace_list`);
export const PROXY_SECTIONS = words('defaults frontend backend listen');

export const GLOBAL_KEYWORDS =
  words(`ca-base chroot cpu-map crt-base daemon description gid group hard-stop-after
  log log-send-hostname log-tag master-worker maxconn nbthread node pidfile presetenv quiet setenv spread-checks
  ssl-default-bind-ciphers ssl-default-bind-ciphersuites ssl-default-bind-options ssl-default-server-ciphers
  ssl-default-server-ciphersuites ssl-dh-param-file ssl-server-verify stats tune.bufsize tune.maxrewrite
  tune.ssl.default-dh-param uid ulimit-n user`);

export const PROXY_KEYWORDS = words(`acl backlog balance bind capture compression cookie default-server
  default_backend description disabled dispatch enabled errorfile fullconn hash-type http-check http-request
  http-response http-reuse id log log-format log-tag maxconn mode monitor-uri no option redirect retries retry-on
  server server-template stats stick stick-table tcp-request tcp-response timeout use-server use_backend`);

/** Health checks in a protocol that no port of a cluster speaks. */
export const FOREIGN_CHECKS = words('ldap-check mysql-check pgsql-check redis-check smtpchk');

/** What may follow a keyword of a proxy section. */
export const SECOND_WORDS = new Map(
  Object.entries({
    balance: words('first leastconn random roundrobin source static-rr'),
    mode: words('http tcp'),
    option:
      words(`abortonclose allbackups clitcpka contstats dontlog-normal dontlognull forwardfor http-keep-alive
      http-server-close httpchk httpclose httplog log-health-checks log-separate-errors logasap redispatch
      socket-stats splice-auto srvtcpka ssl-hello-chk tcp-check tcp-smart-accept tcp-smart-connect tcpka
      tcplog`).concat(FOREIGN_CHECKS),
    stats: words('admin auth enable hide-version realm refresh scope show-desc show-legends show-node uri'),
    timeout:
      words(`check client client-fin connect http-keep-alive http-request queue server server-fin tarpit
      tunnel`),
    'http-check': words('disable-on-404 expect send send-state'),
    'tcp-request': words('connection content inspect-delay session'),
  }),
);

/** The options of a line. One that ends in `=` takes a value. */
export const SERVER_OPTIONS =
  words(`backup check check-sni= check-ssl cookie= disabled downinter= enabled fall=
  fastinter= id= init-addr= inter= maxconn= maxqueue= minconn= no-backup no-check no-check-ssl no-send-proxy
  no-send-proxy-v2 no-ssl on-marked-down= on-marked-up= port= resolve-prefer= resolvers= rise= send-proxy
  send-proxy-v2 send-proxy-v2-ssl send-proxy-v2-ssl-cn slowstart= sni= ssl track= verify= weight=`);
export const BIND_OPTIONS =
  words(`accept-proxy alpn= backlog= crt= defer-accept maxconn= name= ssl tfo transparent
  v4v6`);

/** The real words, of HAProxy 1.8 to 3.4, that look like a typo of one above. */
const LOOKALIKES = words('errorfiles http-error httpslog resetenv trace');

/** Lines that came along when a file was pasted from a terminal or a web page. */
export const PASTED = /^([^\w.]|EOF$|(sudo|systemctl|cat|vim?|nano|echo|yum|dnf|setsebool|firewall-cmd)$)/;

function isTypoOf(word: string, known: string): boolean {
  const isSwap = (_: string, at: number): boolean =>
    known === word.slice(0, at) + word.charAt(at + 1) + word.charAt(at) + word.slice(at + 2);
  return distance(word.toLowerCase(), known) <= 1 || [...word].some(isSwap);
}

/** For a word that is not among the `known` ones: the one that was meant, if no HAProxy has the word itself. */
export function meantWord(word: string, known: string[]): string | undefined {
  if (word.length > 40 || LOOKALIKES.includes(word)) return undefined;
  return known.find((each) => isTypoOf(word, each));
}
