# IPI on vSphere. Every name, address and credential is invented.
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
    - cidr: 192.0.2.0/24
  clusterNetwork:
    - cidr: 10.128.0.0/14
      hostPrefix: 23
  serviceNetwork:
    - 172.30.0.0/16
platform:
  vsphere:
    apiVIPs: [192.0.2.10]
    ingressVIPs: [192.0.2.11]
    vcenters:
      - server: vcenter.example.com
        user: installer@vsphere.local
        password: 'invented-vcenter-password'
        datacenters: [dc1]
    failureDomains:
      - name: fd1
        region: region1
        zone: zone1
        server: vcenter.example.com
        topology:
          datacenter: dc1
          computeCluster: /dc1/host/cluster1
          datastore: /dc1/datastore/datastore1
          networks: [VM Network]
pullSecret: '{"auths":{"quay.io":{"auth":"ZXhhbXBsZStyb2JvdDppbnZlbnRlZC1wdWxsLXRva2Vu"}}}'
sshKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOcVOBTJPd2x/lY9pfpWrn/la9i4wBph6b2abnnTzSO1 admin@example.com
