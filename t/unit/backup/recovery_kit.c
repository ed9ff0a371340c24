/* What a backup holds of the cluster, and who can read or forge that. */
#include "t/unit/harness.h"

#include <string.h>

#include "lib/base/digest.h"
#include "lib/model/backup/recovery_kit.h"

#define REFERENCE(purpose, field, name) \
    "reference: {purpose: " purpose ", field: " field ", name: " name "}"

TEST(it_has_peoples_own_words_and_the_keys_in_use)
{
    struct recovery_kit_facts facts = {
        .instance = tree("{metadata: {namespace: nc-1, name: nc-1}}"),
        .claim = tree("{metadata: {namespace: a, name: files, uid: u, labels: {plan: gold},"
                      " annotations: {k8s.bnerd.com/binding-token: t, note: n}}, status: {url: u},"
                      " spec: {restoreFrom: {nextcloud: x}, oidc: {clientSecretRef: {name: both}},"
                      " apps: {spreed: {turnSecretRef: {name: both}}}}}"),
        .effective = tree("{database: {type: sqlite}, persistence: {size: 1Gi},"
                          " backups: {data: {credentialsSecret: keys}}}"),
        .secrets = tree("[{" REFERENCE(
            "oidc", "oidc.clientSecretRef.name",
            "both") ","
                    "  secret: {data: {o: AA, t: BB, unused: CC}}, copy: {data: {o: aa, value: "
                    "aa}}},"
                    " {" REFERENCE("turn", "apps.spreed.turnSecretRef.name",
                                   "both") ","
                                           "  secret: {data: {o: AA, t: BB, unused: CC}}, copy: "
                                           "{data: {t: bb, value: bb}}},"
                                           " {" REFERENCE("mail", "mail.credentialsSecret",
                                                          "both") ", copy: {data: {domain: DD}}}]"),
    };
    json_object *kit = recovery_kit_pack(arena, &facts);

    expect_json(json_at(kit, "owner.metadata"),
                "{namespace: a, name: files, labels: {plan: gold}, annotations: {note: n}}");
    expect_fields(kit, "{owner: {kind: Nextcloud, status: null, spec: {restoreFrom: null}},"
                       " backupSecret: {name: keys, ofOwner: false}, placement: {s3: false}}");
    expect_json(json_at(kit, "secrets"),
                "[{name: both, ofOwner: true, type: Opaque, data: {o: AA, t: BB}},"
                " {name: both, ofOwner: false, type: Opaque, data: {domain: DD}}]");
}

TEST(only_its_passphrase_and_path_open_it)
{
    const char *key = recovery_kit_key(arena, "passphrase", "a/files-1");
    const char *sealed = recovery_kit_seal(arena, tree("{format: 1, owner: marked}"), key);
    char *changed = text_format(arena, "%s", sealed);
    const char *other_keys[] = {recovery_kit_key(arena, "other", "a/files-1"),
                                recovery_kit_key(arena, "passphrase", "a/files-2"),
                                digest_hmac_sha256(arena, "passphrase", "a/files-1")};

    expect_json(recovery_kit_open(arena, sealed, key, error), "{format: 1, owner: marked}");
    array_each (other, other_keys)
        expect_text(outcome(recovery_kit_open(arena, sealed, *other, error), error),
                    "WrongPassphrase");
    changed[strlen(changed) / 2] ^= 1;
    for (const char *const *text = TEXTS(changed, "", "AAAA", "no base64"); *text; text++)
        expect(!recovery_kit_open(arena, *text, key, error));
    expect(
        !recovery_kit_open(arena, recovery_kit_seal(arena, tree("{format: 2}"), key), key, error));
    expect_mention(error->text, "use a newer one");
}
