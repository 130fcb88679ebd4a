/** What the user can do to test something that is unverified. The to-do list has one item for each text, so checks share these. */
export const STEPS = {
  via: 'Test from another host in the machine network: name it with --via, or run the check there.',
  tftp: 'Run the check on a host in the machine network, since --via does not carry TFTP.',
  relay: 'Install bash and coreutils on the host that --via names, or run the check there.',
  onNodes:
    'Test from the real nodes: boot them live with the file from "plan --format ignition", and check with --on-nodes.',
  moreNodes: 'Boot the other nodes live too, and check again.',
  pxe: 'Run the check on another host in the machine network, since --on-nodes does not try the PXE servers. If the nodes booted live from them, waive boot.pxe with the target own-server, or node-path from outside their network.',
  listen: 'Run "ocp-preflight listen" on the nodes\' addresses, and check again.',
  installer:
    'Check where the install will run, with openshift-install on PATH. --release-image names the release without it.',
  bmcLogin: 'Let it log in to the BMCs, with --allow bmc-login.',
  cloud: "Check again once you have created the cloud's load balancers and their records.",
  timeout: 'Check again, with a longer --timeout.',
  online: 'Check with the network, without --offline.',
  fixFirst: 'Fix the findings above, and check again.',
};
