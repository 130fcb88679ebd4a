// The codes of the DHCP options that we send or read.
export const OPTION = {
  pad: 0,
  netmask: 1,
  routers: 3,
  nameservers: 6,
  hostName: 12,
  domain: 15,
  mtu: 26,
  ntpServers: 42,
  vendorOptions: 43,
  overload: 52,
  type: 53,
  server: 54,
  wanted: 55,
  maxSize: 57,
  vendorClass: 60,
  clientId: 61,
  tftpServer: 66,
  bootFile: 67,
  userClass: 77,
  architecture: 93,
  undi: 94,
  uuid: 97,
  search: 119,
  routes: 121,
  ipxe: 175,
  menuFile: 209,
  pathPrefix: 210,
  end: 255,
};

export const PXELINUX_OPTIONS = [OPTION.menuFile, OPTION.pathPrefix];

/** In option 93, x86-64 firmware that boots over HTTP. */
export const UEFI_HTTP = 16;
