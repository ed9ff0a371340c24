# The default class. provisioner.py serves it, and any other class with this provisioner.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: local
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
provisioner: lab.test/folder
allowVolumeExpansion: true
