# What applications.enabled needs beside rbac.yaml. A chart may hold any object, so this makes the
# operator cluster admin, and with it whoever may write an ApplicationDefinition or an
# ApplicationInstallation.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nextcloud-operator-applications
rules:
  - apiGroups: [apps.kubermatic.k8c.io]
    resources: [applicationdefinitions]
    verbs: [list, watch, patch]
  - apiGroups: [apps.kubermatic.k8c.io]
    resources: [applicationinstallations]
    verbs: [get, list, watch, patch]
  - apiGroups: [apps.kubermatic.k8c.io]
    resources: [applicationinstallations/status]
    verbs: [patch]

  # To see that the CRD is being deleted, when nothing may be uninstalled.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [applicationinstallations.apps.kubermatic.k8c.io]
    verbs: [get]

  # Only an application's release is handled as this user, so the audit log tells the two apart.
  - apiGroups: [""]
    resources: [users]
    resourceNames: ["nextcloud-operator:applications"]
    verbs: [impersonate]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nextcloud-operator-applications
roleRef:
  {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nextcloud-operator-applications}
subjects:
  - {kind: ServiceAccount, name: nextcloud-operator, namespace: nextcloud-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nextcloud-operator-applications-releases
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: User, name: "nextcloud-operator:applications"}
