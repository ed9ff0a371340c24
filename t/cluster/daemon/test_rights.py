"""What the shipped roles allow and refuse, asked of the API server in their holders' names."""

import pytest

from harness.kube import ApiError
from harness.lab import CHECKOUT
from harness.waiting import eventually
from harness.world import OPERATOR_NAMESPACE

RBAC = "rbac.authorization.k8s.io"
OPERATOR = f"system:serviceaccount:{OPERATOR_NAMESPACE}:nextcloud-operator"
ONLOOKER = {"see events", "see backups", "see restores"}


def allowed(attempts):
    """The names of the attempts that get past authorization, whatever becomes of them then."""

    def passes(attempt):
        try:
            attempt()
        except ApiError as error:
            return error.status != 403
        return True

    return {name for name, attempt in attempts.items() if passes(attempt)}


def binding(role, user):
    return {
        "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": role},
        "subjects": [{"apiGroup": RBAC, "kind": "User", "name": user}],
    }


def tenants_attempts(kube, namespace):
    """Each write is invalid or meets nothing, so one that is allowed changes nothing."""
    claim = kube.at("Nextcloud", "absent", namespace)
    restore = kube.at("NextcloudRestore", "absent", namespace)
    return {
        "see Nextclouds": lambda: kube.list("Nextcloud", namespace),
        "see events": lambda: kube.list("Event", namespace),
        "create a Nextcloud": lambda: kube.create("Nextcloud", "in valid", namespace),
        "edit a Nextcloud": lambda: claim.patch(spec={}),
        "delete a Nextcloud": claim.delete,
        "run a command": lambda: kube.create("NextcloudCommand", "in valid", namespace),
        "see commands": lambda: kube.list("NextcloudCommand", namespace),
        "delete a command": kube.at("NextcloudCommand", "absent", namespace).delete,
        "back up": lambda: kube.create("NextcloudBackup", "in valid", namespace),
        "see backups": lambda: kube.list("NextcloudBackup", namespace),
        "delete a backup's request": kube.at("NextcloudBackup", "absent", namespace).delete,
        "restore": lambda: kube.create("NextcloudRestore", "in valid", namespace),
        "see restores": lambda: kube.list("NextcloudRestore", namespace),
        "edit a restore": lambda: restore.patch(metadata={}),
        "call off a restore": restore.delete,
        "write a status": lambda: kube.request("PUT", f"{claim.path}/status", {}),
        "create an instance": lambda: kube.create("NextcloudInstance", "in valid", namespace),
        "see instances": lambda: kube.list("NextcloudInstance", namespace),
        "see pools": lambda: kube.list("NextcloudPool"),
        "install an application": lambda: kube.create("ApplicationInstallation", "", namespace),
        "read a Secret": kube.at("Secret", "absent", namespace).get,
    }


@pytest.mark.parametrize(
    ("role", "rights"),
    [
        ("nextcloud-tenant-view", ONLOOKER),
        (
            "nextcloud-tenant",
            {*ONLOOKER, "create a Nextcloud", "edit a Nextcloud", "delete a Nextcloud"},
        ),
        ("nextcloud-tenant-commands", {"run a command", "see commands", "delete a command"}),
        ("nextcloud-tenant-backups", {"back up", "see backups", "delete a backup's request"}),
        ("nextcloud-tenant-restores", {"restore", "see restores", "call off a restore"}),
    ],
)
def test_a_tenants_role_gives_just_its_rights_in_just_their_namespace(lab, world, role, rights):
    user = world.name("baker")
    lab.kube.create("RoleBinding", role, world.namespace, **binding(role, user))
    tenant = lab.kube.acting_as(user)

    eventually(lambda: allowed(tenants_attempts(tenant, world.namespace)))

    assert allowed(tenants_attempts(tenant, world.namespace)) == {"see Nextclouds", *rights}
    assert not allowed(tenants_attempts(tenant, world.new_namespace()))


@pytest.fixture
def without_applications(lab):
    lab.stop_operator()
    lab.kubectl("delete", "--filename", CHECKOUT / "conf/applications-rbac.yaml")
    yield
    lab.kubectl("apply", "--server-side", "--filename", CHECKOUT / "conf/applications-rbac.yaml")


def test_an_operator_for_nextcloud_alone_is_not_cluster_admin(lab, world, without_applications):
    kube, namespace = lab.kube.acting_as(OPERATOR), world.namespace

    def bind(role, kind="RoleBinding", namespace=namespace):
        return lambda: kube.create(kind, role, namespace, **binding(role, "nobody"))

    def may(verb, resource, **attributes):
        """For impersonation, which cannot be nested."""
        asked = {"resourceAttributes": {"verb": verb, "resource": resource, **attributes}}
        path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
        return kube.request("POST", path, {"spec": asked})["status"]["allowed"]

    eventually(lambda: not may("impersonate", "users", name="nextcloud-operator:applications"))

    token = f"/api/v1/namespaces/{namespace}/serviceaccounts/default/token"
    lease = f"/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases/other"
    assert allowed(
        {
            "bind the release's role": bind("nextcloud-operator-release"),
            "bind admin": bind("admin"),
            "bind cluster-admin": bind("cluster-admin"),
            "bind for the cluster": bind("nextcloud-operator-release", "ClusterRoleBinding", None),
            "create a role": lambda: kube.create("ClusterRole", ""),
            "create a pod": lambda: kube.create("Pod", "", namespace),
            "create a token": lambda: kube.request("POST", token, {}),
            "create a Nextcloud": lambda: kube.create("Nextcloud", "", namespace),
            "delete a Nextcloud": kube.at("Nextcloud", "absent", namespace).delete,
            "order a restore": lambda: kube.create("NextcloudRestore", "", namespace),
            "delete a volume": kube.at("PersistentVolume", "absent").delete,
            "delete a CRD": kube.at("CustomResourceDefinition", "absent").delete,
            "edit a profile": lambda: kube.at("NextcloudProfile", "absent").patch(spec={}),
            "see applications": lambda: kube.list("ApplicationInstallation"),
            "see nodes": lambda: kube.request("GET", "/api/v1/nodes"),
            "see another's lease": lambda: kube.request("GET", lease),
        }
    ) == {"bind the release's role"}
    assert may("impersonate", "serviceaccounts", name="nextcloud-operator-release")
    assert not may("impersonate", "serviceaccounts", name="default")
    assert not may("impersonate", "groups", name="system:masters")
