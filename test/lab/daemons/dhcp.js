// Both serve the machine's eth0 from the file at `path`, and log each packet that they get and send.

/** Where either daemon records what it has leased. */
export const LEASES = '/run/dhcp.leases';

export function startDhcpd(machine, path) {
  machine.shell(`: >${LEASES}`);
  return machine.daemon(
    ['dhcpd', '-4', '-d', '--no-pid', '-cf', path, '-lf', LEASES, 'eth0'],
    /Server starting service/,
  );
}

/** It also serves TFTP, where the file says `enable-tftp`. */
export function startDnsmasq(machine, path, ready = /DHCP, /) {
  machine.shell(`: >${LEASES}`);
  const options = ['--keep-in-foreground', '--pid-file=', '--log-facility=-', `--dhcp-leasefile=${LEASES}`];
  return machine.daemon(['dnsmasq', ...options, `--conf-file=${path}`], ready);
}
