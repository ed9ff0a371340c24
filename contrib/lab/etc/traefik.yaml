# The static configuration of the lab's Traefik.
global: {checkNewVersion: false, sendAnonymousUsage: false}
log: {level: INFO, noColor: true}
accessLog: {}

# By default Traefik cuts off a request that takes over 60 s to send.
entryPoints:
  web:
    address: NODE_IP:80
    transport: {respondingTimeouts: {readTimeout: 0}}
  websecure:
    address: NODE_IP:443
    transport: {respondingTimeouts: {readTimeout: 0}}
    http: {tls: {}}

providers:
  providersThrottleDuration: 100ms
  kubernetesIngress:
    allowEmptyServices: true
    ingressEndpoint: {ip: NODE_IP}
  kubernetesGateway:
    statusAddress: {ip: NODE_IP}
