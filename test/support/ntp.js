// An NTP server for a test's site.
import { ADDRESS } from './sites.js';

export function ahead(seconds, { leap = 0, stratum = 2, delay = 0, dispersion = 0, kiss = '' } = {}) {
  return (request) => {
    const reply = Buffer.alloc(48);
    reply.set([(leap << 6) | 0x24, stratum]);
    reply.writeUInt32BE(delay * 2 ** 16, 4);
    reply.writeUInt32BE(dispersion * 2 ** 16, 8);
    reply.write(kiss, 12);
    request.copy(reply, 24, 40);
    reply.writeUInt32BE(Math.round(Date.now() / 1000 + seconds + 2_208_988_800) % 2 ** 32, 40);
    return reply;
  };
}

export const ntp =
  (answer) =>
  ({ settings, records, site }) => {
    settings.ntpServers = ['ntp.example.com'];
    records['ntp.example.com'] = ADDRESS.spare;
    site.datagrams = { [ADDRESS.spare]: { 123: answer } };
  };
