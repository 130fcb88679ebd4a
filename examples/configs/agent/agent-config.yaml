apiVersion: v1beta1
kind: AgentConfig
metadata:
  name: ocp
rendezvousIP: 192.0.2.101
additionalNTPSources: [ntp.example.com]
hosts:
  - hostname: master0.ocp.example.com
    role: master
    interfaces:
      - name: eno1
        macAddress: 00:00:5e:00:53:a0
    networkConfig:
      interfaces:
        - name: eno1
          type: ethernet
          state: up
          ipv4:
            enabled: true
            dhcp: false
            address:
              - ip: 192.0.2.101
                prefix-length: 24
      dns-resolver:
        config:
          server: [192.0.2.53]
      routes:
        config:
          - destination: 0.0.0.0/0
            next-hop-address: 192.0.2.1
            next-hop-interface: eno1
