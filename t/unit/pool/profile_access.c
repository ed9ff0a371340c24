/* Which profiles a Nextcloud may name. */
#include "t/unit/harness.h"

#include "lib/model/pool/profile_access.h"

#define VALUES(values) "{helm: {values: {" values "}}}"
#define VARIABLE(variable) VALUES("nextcloud: {extraEnv: [" variable "]}")

TEST(a_login_closes_a_profile_wherever_it_stands)
{
    static const struct example rows[] = {
        {"{}"},
        {"{version: 33, redis: {enabled: true}, persistence: {size: 1Ti}, image: {pullSecrets: "
         "[]}}"},
        {"{mail: {credentialsSecret: s}}", "mail.credentialsSecret"},
        {"{mail: {enabled: false, credentialsSecret: s}}", "mail.credentialsSecret"},
        {"{s3: {enabled: false, credentialsSecret: s}}", "s3.credentialsSecret"},
        {"{redis: {credentialsSecret: s}}", "redis.credentialsSecret"},
        {"{database: {credentialsSecret: s}}", "database.credentialsSecret"},
        {"{ingress: {tls: {secretName: s}}}", "ingress.tls.secretName"},
        {"{image: {pullSecrets: [s]}}", "image.pullSecrets"},
        {"{oidc: {clientSecretRef: {name: s, key: k}}}", "oidc.clientSecretRef"},
        {"{apps: {spreed: {turnSecretRef: {name: s, key: k}}}}", "turnSecretRef"},
        {"{apps: {spreed: {signalingSecretRef: {name: s, key: k}}}}", "signalingSecretRef"},
        {"{apps: {richdocuments: {wopiUrl: 'https://office.example/a@b'}}}"},
        {"{apps: {richdocuments: {wopiUrl: 'https://a:hunter2@office.example'}}}", "wopiUrl"},
        {"{ingress: {annotations: {a.io/auth-secret: s}}}", "auth-secret"},

        {"{settings: {system: {default_phone_region: DE, auth.webauthn.enabled: false}}}"},
        {"{settings: {system: {mail_smtppassword: hunter2}}}", "settings.system.mail_smtppassword"},
        {"{settings: {system: {redis: {host: a, password: 1234}}}}", "settings.system.redis"},
        {"{settings: {system: {proxies: ['http://a:hunter2@proxy']}}}", "proxies"},
        {"{settings: {apps: {password_policy: {minLength: '12', enforceNonCommonPassword: '1'}}}}"},
        {"{settings: {apps: {onlyoffice: {jwt_secret: hunter2}}}}", "onlyoffice.jwt_secret"},
        {"{settings: {apps: {a: {url: 'https://a.example/?apiKey=hunter2'}}}}", "apps.a.url"},

        {VALUES("tolerations: [{key: a}], podAnnotations: {a: b}, nextcloud: {}, redis: null")},
        {VALUES(
            "cronjob: {cronjob: {schedule: '@hourly'}}, nextcloud: {phpConfigs: {a.ini: a=b}}")},
        {VALUES("podAnnotations: {vault.hashicorp.com/role: a}"), "helm.values.podAnnotations"},
        {VALUES("nextcloud: {mail: {smtp: {password: hunter2}}}"), "nextcloud.mail.smtp.password"},
        {VALUES("externalRedis: {existingSecret: {secretName: s}}"), "externalRedis"},
        {VALUES("image: {tag: a, pullSecrets: [s]}"), "helm.values.image.pullSecrets"},
        {VALUES("nextcloud: {extraVolumes: [{secret: {secretName: s}}]}"), "extraVolumes"},
        {VALUES("nextcloud: {configs: {a.config.php: hunter2}}"), "nextcloud.configs"},
        {VALUES("nextcloud: {hooks: {post-installation: hunter2}}"), "nextcloud.hooks"},
        {VALUES("extraManifests: [hunter2]"), "extraManifests"},
        {VALUES("ofALaterChart: hunter2"), "ofALaterChart"},
        {VARIABLE("{name: PHP_MEMORY_LIMIT, value: 1G}")},
        {VARIABLE("{name: SMTP_PASSWORD, value: hunter2}"), "extraEnv"},
        {VARIABLE("{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}"), "extraEnv"},
    };

    expect(profile_access_check_open(NULL, error));
    array_each (row, rows) {
        json_object *profile =
            json_build(arena, "{metadata: {name: 'p'}, spec: {defaults: %p}}", tree(row->given));
        about(row->given);
        expect_text(outcome(profile_access_check_open(profile, error), error),
                    row->expected ? "FieldNotAllowed" : "ok");
        if (row->expected) {
            expect_mention(error->text, row->expected);
            expect_no_mention(error->text, "hunter2");
        }
    }
}

TEST(a_profile_is_granted_by_default_by_the_list_or_by_having_it)
{
    static const struct {
        const char *spec, *given;
        bool granted;
    } rows[] = {
        {"{}", "{profile: a}", true},
        {"{profile: production}", "{profile: a}", true},
        {"{profile: listed}", NULL, true},
        {"{profile: a}", "{profile: a}", true},
        {"{profile: a}", "{profile: b}", false},
        {"{profile: testing}", NULL, false},
    };
    json_object *config = tree("{nextcloud: {tenants: {profiles: [listed]}}}");

    array_each (row, rows) {
        about(row->spec);
        expect_number(profile_access_is_granted(tree(row->spec), tree(row->given), config),
                      row->granted);
    }
}
