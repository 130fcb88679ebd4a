/** tftpd-hpa, as Debian and RHEL run it. It logs only to syslog, so its socket shows that it is ready. */
export function startTftpd(machine, root) {
  const script = `in.tftpd --foreground --ipv4 --user tftp --secure ${root} &
    until ss -Hlun 'sport = 69' | grep -q .; do kill -0 $! || exit; sleep 0.02; done; echo ready; wait`;
  return machine.daemon(['sh', '-c', script], /ready\n/);
}
