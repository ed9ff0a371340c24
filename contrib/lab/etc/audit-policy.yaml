# Records the operator's requests and no others. The rule is matched before
# impersonation, so what the operator does in another's name is recorded too.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    users: ["system:serviceaccount:nextcloud-operator:nextcloud-operator"]
