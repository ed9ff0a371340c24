# Shrinks the built-in profiles' requests, so that dozens of instances fit on two cores.
---
apiVersion: k8s.bnerd.com/v1alpha1
kind: NextcloudProfile
metadata:
  name: production
spec:
  defaults:
    resources:
      requests: {cpu: 5m, memory: 16Mi}
---
apiVersion: k8s.bnerd.com/v1alpha1
kind: NextcloudProfile
metadata:
  name: testing
spec:
  defaults:
    resources:
      requests: {cpu: 5m, memory: 16Mi}
---
apiVersion: k8s.bnerd.com/v1alpha1
kind: NextcloudProfile
metadata:
  name: development
spec:
  defaults:
    resources:
      requests: {cpu: 5m, memory: 16Mi}
