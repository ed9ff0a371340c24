# Asks the controller manager for a token of the operator's account that does not expire.
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: lab-token
  namespace: nextcloud-operator
  annotations:
    kubernetes.io/service-account.name: nextcloud-operator
