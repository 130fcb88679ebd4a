# The demo's cluster. Every name, address and credential in it is invented.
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
  machineNetwork:
    - cidr: 192.0.2.0/24
proxy:
  httpProxy: http://installer:demo-proxy-password@proxy.example.com:3128
  httpsProxy: http://installer:demo-proxy-password@proxy.example.com:3128
  noProxy: .example.com
platform:
  vsphere:
    apiVIPs: [192.0.2.10]
    ingressVIPs: [192.0.2.11]
    loadBalancer:
      type: UserManaged
    vcenters:
      - server: vcenter.example.com
        user: installer@vsphere.local
        password: demo-vcenter-password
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
pullSecret: '{"auths":{"quay.io":{"auth":"ZXhhbXBsZStkZW1vOmRlbW8tcHVsbC10b2tlbg=="}}}'
sshKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOcVOBTJPd2x/lY9pfpWrn/la9i4wBph6b2abnnTzSO1 admin@example.com
