// From each program's manual, harmless and harmful alike. `lines` go after a matching line, and `words` on its end.
const list = (text) => text.split(/\s*[|\n]\s*/);

export const DIRECTIVES = [
  {
    file: /forward\.zone/,
    after: /IN A /,
    lines:
      list(`*.ocp IN A 192.0.2.77 | api.ocp IN AAAA 2001:db8::77 | api-int.ocp IN CNAME helper.example.com.
      console.apps.ocp IN CNAME helper.example.com. | etcd-0.ocp IN A 192.0.2.97 | $TTL 300
      $ORIGIN ocp.example.com. | @ IN MX 10 helper | @ IN TXT "v=spf1 -all" | api.ocp IN A 192.0.2.78
      _etcd-server-ssl._tcp.ocp IN SRV 0 10 2380 master0.ocp | $GENERATE 200-230 dhcp-$ IN A 192.0.2.$`),
  },
  {
    file: /reverse\.zone/,
    after: /IN PTR/,
    lines: list(`77 IN PTR helper.example.com. | 97 IN PTR etcd-0.ocp.example.com. | $TTL 300
      $GENERATE 200-230 $ IN PTR dhcp-$.example.com.`),
  },
  {
    file: /records\.conf/,
    after: /./,
    lines: list(`domain-needed | bogus-priv | expand-hosts | cache-size=1000 | no-negcache | filterwin2k
      stop-dns-rebind | strict-order | local-ttl=60 | address=/ocp.example.com/192.0.2.77 | port=5353
      cname=console.example.com,helper.example.com`),
  },
  {
    file: /haproxy/,
    after: /^global/,
    lines: list(`  user haproxy | nbthread 2 | tune.ssl.default-dh-param 2048 | ssl-server-verify none
      spread-checks 5 | pidfile /run/haproxy.pid | nbproc 2`),
  },
  {
    file: /haproxy/,
    after: /^defaults|^ +(mode tcp|balance )/,
    lines: list(`option tcplog | option httplog | option forwardfor | option tcp-check | option ssl-hello-chk
      option httpchk | option httpchk GET /healthz | option log-health-checks | option tcpka | option allbackups
      option http-server-close | timeout tunnel 1h | timeout queue 1m | retries 5 | mode http | balance leastconn
      default-server inter 5s fall 3 rise 2 | default-server send-proxy | default-server check-ssl verify none
      default-server init-addr last,libc,none | http-check expect status 200 | hash-type consistent | disabled`),
  },
  {
    file: /haproxy/,
    after: /^ +bind \*/,
    lines: list(`tcp-request inspect-delay 5s | tcp-request connection reject if !{ src 192.0.2.0/24 }
      tcp-request connection reject if !{ src 198.51.100.0/24 } | maxconn 2000 | option tcplog | mode http
      tcp-request content accept if { req_ssl_hello_type 1 } | description OpenShift`),
    words: list('accept-proxy | name public | tfo | interface eth0 | ssl'),
  },
  {
    file: /haproxy/,
    after: /^ +server /,
    words: list(`backup | disabled | weight 0 | weight 10 | send-proxy | send-proxy-v2 | ssl verify none
      check-ssl | port 1936 | maxconn 500 | slowstart 10s | on-marked-down shutdown-sessions`),
  },
  {
    file: /dhcpd/,
    after: /^authoritative|^ +range /,
    lines: list(`deny unknown-clients; | deny booting; | allow booting; | allow bootp; | deny bootp;
      max-lease-time 28800; | option ntp-servers 192.0.2.77; | option interface-mtu 1400; | ping-check false;
      option subnet-mask 255.255.255.0; | option broadcast-address 192.0.2.255; | use-host-decl-names on;
      option domain-search "ocp.example.com", "example.com"; | option domain-search "apps.ocp.example.com";
      option host-name "node"; | option tftp-server-name "192.0.2.77"; | ddns-update-style none;
      log-facility local7; | get-lease-hostnames true; | ignore client-updates; | one-lease-per-client true;`),
  },
  {
    file: /dnsmasq\.conf/,
    after: /^(domain|tftp-root)=/,
    lines: list(`dhcp-authoritative | bind-interfaces | bind-dynamic | log-dhcp | except-interface=lo
      no-dhcp-interface=eth0 | dhcp-ignore=tag:!known | dhcp-lease-max=100 | dhcp-sequential-ip | no-ping
      tftp-secure | tftp-lowercase | tftp-no-blocksize | tftp-unique-root | dhcp-option=option:mtu,1400
      dhcp-option=option:ntp-server,192.0.2.77 | dhcp-option=3 | dhcp-option=6 | dhcp-ignore-names
      dhcp-option=option:domain-search,ocp.example.com | listen-address=127.0.0.1 | read-ethers`),
  },
  {
    file: /pxelinux\.cfg/,
    after: /^PROMPT/,
    lines: list(`UI menu.c32 | UI vesamenu.c32 | PROMPT 1 | NOESCAPE 1 | ONTIMEOUT install | ONTIMEOUT local
      MENU TITLE OpenShift | SAY Installing | DEFAULT menu.c32 | TOTALTIMEOUT 600`),
  },
  {
    file: /pxelinux\.cfg/,
    after: /^ +(KERNEL|APPEND)/,
    lines: list(`IPAPPEND 2 | MENU LABEL Install | MENU DEFAULT | INITRD rhcos/initramfs.img | LOCALBOOT 0
      APPEND console=ttyS0`),
  },
  {
    file: /grub\.cfg/,
    after: /^set timeout/,
    lines: list(`insmod gzio | insmod all_video | set timeout_style=menu | set default=1 | set root=(hd0,1)
      set gfxpayload=keep | echo Installing | set pager=1`),
  },
  {
    file: /\.ipxe/,
    after: /^(#!ipxe|initrd )/,
    lines: list('dhcp | imgfree | echo Installing | sleep 1 | ifstat | imgstat | route | exit'),
  },
  {
    file: /pxelinux\.cfg|grub\.cfg|\.ipxe/,
    after: /coreos\.inst/,
    words: list('console=tty0 | nomodeset | coreos.inst.insecure | coreos.inst=yes | ipv6.disable=1'),
  },
  {
    file: /squid/,
    after: /^acl openshift/,
    lines: list(`http_access deny CONNECT | http_access allow localhost | http_access deny manager | via off
      forwarded_for delete | cache deny all | never_direct allow all | reply_body_max_size 100 MB
      http_access deny to_localhost | dns_timeout 10 seconds | httpd_suppress_version_string on`),
  },
];
