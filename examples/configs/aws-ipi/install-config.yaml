# IPI on AWS. Every name, address and credential is invented.
apiVersion: v1
baseDomain: example.com
metadata:
  name: ocp
controlPlane:
  name: master
  replicas: 3
compute:
  - name: worker
    replicas: 3
networking:
  networkType: OVNKubernetes
  machineNetwork:
    - cidr: 10.0.0.0/16
  clusterNetwork:
    - cidr: 10.128.0.0/14
      hostPrefix: 23
  serviceNetwork:
    - 172.30.0.0/16
platform:
  aws:
    region: us-east-2
pullSecret: '{"auths":{"quay.io":{"auth":"ZXhhbXBsZStyb2JvdDppbnZlbnRlZC1wdWxsLXRva2Vu"}}}'
sshKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOcVOBTJPd2x/lY9pfpWrn/la9i4wBph6b2abnnTzSO1 admin@example.com
