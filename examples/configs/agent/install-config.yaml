# A single node, with the agent installer. Every name, address and credential is invented.
apiVersion: v1
baseDomain: example.com
metadata:
  name: ocp
controlPlane:
  name: master
  replicas: 1
compute:
  - name: worker
    replicas: 0
networking:
  networkType: OVNKubernetes
  machineNetwork:
    - cidr: 192.0.2.0/24
  clusterNetwork:
    - cidr: 10.128.0.0/14
      hostPrefix: 23
  serviceNetwork:
    - 172.30.0.0/16
platform:
  none: {}
pullSecret: '{"auths":{"quay.io":{"auth":"ZXhhbXBsZStyb2JvdDppbnZlbnRlZC1wdWxsLXRva2Vu"}}}'
sshKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOcVOBTJPd2x/lY9pfpWrn/la9i4wBph6b2abnnTzSO1 admin@example.com
