// What the installer logged in five real failed installs, with invented names.
export const FAILURE_LOGS = {
  hostsFile: [
    'level=info msg="Cluster operator console Degraded: no admitted ingress for route oauth-openshift"',
    'level=fatal msg="failed to initialize the cluster: Some cluster operators are still updating: authentication, console, ingress, monitoring"',
  ],
  noProxyDrift: [
    'level=error msg="pool master has not progressed to latest configuration"',
    'machineconfig.machineconfiguration.openshift.io \\"rendered-master-0a1b2c\\" not found',
  ],
  serviceNetwork: [
    'Get https://172.30.0.1:443/apis: dial tcp 172.30.0.1:443: i/o timeout',
    'reason: MachineConfigControllerFailed',
  ],
  stuckNode: [
    'level=fatal msg="Some cluster operators are still updating: authentication, console"',
    "rm: cannot remove '/etc/cni/net.d/80-openshift-network.conf': Permission denied",
  ],
  wrongImage: [
    'level=fatal msg="Cluster operator machine-api is still updating"',
    'exec: "/manager": stat /manager: no such file or directory',
  ],
};
