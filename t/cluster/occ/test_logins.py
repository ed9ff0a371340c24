"""Who can log in after a change of spec.admin or spec.oidc, and whose account is left alone."""

import json

import pytest

from harness.instance_probes import (
    applied,
    await_condition,
    enabled_apps,
    events,
    providers,
    set_applied,
    sql,
)
from harness.volume_faults import Volume
from harness.waiting import eventually

pytestmark = pytest.mark.real

ADD_USER = "php /var/www/html/occ user:add --password-from-env"


def account(instance, name):
    found = json.loads(instance.occ("user:info", "--output=json", name).splitlines()[-1])
    return found["groups"], found["email"]


@pytest.mark.real
def test_an_admin_secret_takes_over_no_account_and_deletes_none_that_was_given(world):
    pool = world.pool(1).await_ready()
    (instance,) = pool.spares()
    as_a_spare, volume = applied(instance), Volume(instance)
    claim = world.claim(pool).await_ready()
    pool.patch(spec={"replicas": 0})
    instance.store_data()

    def opens(username, password):
        login = {"username": username, "password": password}
        return instance.dav("PROPFIND", login=login)[0] == 207

    def name_admin(username, password):
        login = {"username": username, "password": password, "email": "boss@example.com"}
        return claim.change(admin={"credentialsSecret": world.secret(login).name})

    def die_after(command):
        volume.before(
            "--group=admin", f"if ($first) {{ exec('{command}'); posix_kill(getmypid(), 9); }}"
        )

    # A record from before the handover proves nothing, and a run that dies between making the
    # account and making it an admin is taken up again.
    set_applied(instance, as_a_spare)
    die_after(f"{ADD_USER} ada")
    name_admin("ada", "chosen for ada")
    eventually(lambda: claim.login()["username"] == "ada")
    assert account(instance, "ada") == (["admin"], "boss@example.com")
    instance.check_data()

    instance.exec("sh", "-c", f"OC_PASS=known-only-to-bob {ADD_USER} bob")
    for username, password in (("BOB", "chosen for bob"), ("bob", "known-only-to-bob")):
        name_admin(username, password)
        eventually(lambda name=username: f'"{name}"' in claim.await_failure("AdminRejected"))
        assert account(instance, "bob") == ([], "")
        assert opens("bob", "known-only-to-bob")

    # That our user:add was cut off does not make the account ours.
    die_after(f"OC_PASS=known-only-to-eve {ADD_USER} eve")
    name_admin("eve", "chosen for eve")
    eventually(lambda: '"eve"' in claim.await_failure("AdminRejected"))
    assert account(instance, "eve") == ([], "")
    assert opens("eve", "known-only-to-eve")

    claim.change(apps={"custom": {"dashboard": {"enabled": False}}})
    eventually(lambda: "dashboard" not in enabled_apps(instance))  # despite the refusal

    name_admin("ADA", "rotated for ada").await_ready()
    eventually(lambda: opens("ada", "rotated for ada"))


@pytest.mark.real
@pytest.mark.app_store
def test_a_provider_keeps_its_accounts_and_logs_nobody_in_once_it_has_left(lab, world):
    """An account's id is made from the id of its provider's row, so that id is what must last."""
    secret = {"name": world.secret({"key": "hush"}).name, "key": "key"}

    def oidc(name, issuer):
        uri = f"https://{issuer}.example.com/"
        return dict(providerName=name, clientId="cloud", discoveryUri=uri, clientSecretRef=secret)

    instance = world.instance(oidc=oidc("first", "one")).await_ready()

    def ids():
        return {name: each["id"] for name, each in providers(instance).items()}

    def add_provider(name, issuer):
        uri = f"--discoveryuri=https://{issuer}.example.com/"
        instance.occ("user_oidc:provider", "--clientid=own", "--clientsecret=own", uri, name)
        return providers(instance)[name]

    def log_in(user):
        instance.exec("sh", "-c", f"OC_PASS=never-used-here {ADD_USER} {user}")
        instance.occ("user:auth-tokens:add", "-n", user)

    def logged_in():
        return {row["uid"] for row in sql(instance, "SELECT uid FROM oc_authtoken")} & {
            "ann",
            "joe",
        }

    first = ids()["first"]
    log_in("ann")
    log_in("joe")
    sql(instance, "INSERT INTO oc_user_oidc (user_id, display_name) VALUES ('ann', 'Ann')")
    instance.change(oidc=oidc("renamed", "one")).await_ready()
    assert ids() == {"renamed": first}
    assert logged_in() == {"ann", "joe"}

    instance.change(oidc=None).await_ready()
    assert ids() == {}
    assert logged_in() == {"joe"}
    assert "renamed" in eventually(lambda: events(instance, "ProviderRetired"))[0]

    # Another issuer inherits no account, whatever it is called.
    theirs = add_provider("theirs", "one")
    instance.change(oidc=oidc("renamed", "two")).await_ready()
    second = ids()["renamed"]
    assert second not in (first, theirs["id"])

    instance.occ("user:auth-tokens:add", "-n", "ann")
    columns = "sid, sub, iss, authtoken_id, nc_session_id, created_at, user_id, provider_id"
    session = f"INSERT INTO oc_user_oidc_sessions ({columns}) VALUES (?, ?, ?, 1, ?, 1, ?, ?)"
    sql(instance, session, "sid", "sub", "iss", "session", "joe", second)
    instance.change(oidc=oidc("back", "one")).await_ready()
    assert ids() == {"back": first, "theirs": theirs["id"]}
    assert providers(instance)["back"]["clientSecret"] == "hush"
    assert logged_in() == {"ann"}, "who may have come through the tenant's provider"

    instance.change(oidc=oidc("theirs", "one"))
    await_condition(instance, "OidcConfigured", "False", "ProviderNameTaken")
    for key, value in (("uniqueUid", 0), ("providerBasedId", 1)):
        instance.occ("config:app:set", "user_oidc", f"provider-{first}-{key}", f"--value={value}")
    instance.change(oidc=oidc("another", "one"))
    await_condition(instance, "OidcConfigured", "False", "ProviderNameFixed")
    assert ids() == {"back": first, "theirs": theirs["id"]}
    instance.change(oidc=oidc("back", "one")).await_ready()

    # As an earlier release left a provider that had been renamed.
    earlier = add_provider("earlier", "one")["id"]
    lab.stop_operator()
    set_applied(instance, {**applied(instance), "providers": ["earlier", "back"]})
    lab.start_operator()
    eventually(lambda: ids() == {"back": first, "theirs": theirs["id"]})
    instance.change(oidc=oidc("earlier", "one")).await_ready()
    assert ids() == {"earlier": earlier, "theirs": theirs["id"]}
    assert providers(instance)["theirs"] == theirs
    await_condition(instance, "OidcConfigured", "True", "ProviderSet")
