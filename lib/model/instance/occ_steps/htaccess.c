/* Building what Apache is told while it runs. It holds no text of a user's. */
#include "lib/model/instance/occ_steps/htaccess.h"

#include "lib/base/embed.h"
#include "lib/base/text.h"

EMBED_FILE(htaccess_head, "conf/web/always.htaccess");
EMBED_FILE(htaccess_https, "conf/web/https.htaccess");
EMBED_FILE(prelude_code, "conf/web/prelude.php");

/* 180 days, as Nextcloud asks. Not for subdomains, which may be somebody else's. */
#define HSTS "Header always set Strict-Transport-Security max-age=15552000\n"

const char *htaccess_build(struct arena *arena, const struct htaccess_facts *facts)
{
    const char *text =
        text_format(arena, "%s\n%s%s", htaccess_head, facts->has_https ? htaccess_https : "",
                    facts->has_https && facts->has_certificate ? HSTS : "");

    if (facts->apache_limit)
        text = text_format(arena, "%sLimitRequestBody %ld\n", text, facts->apache_limit);
    if (facts->php_limit)
        text = text_format(arena,
                           "%s<IfModule mod_php.c>\n"
                           "    php_value upload_max_filesize %ld\n"
                           "    php_value post_max_size %ld\n"
                           "</IfModule>\n",
                           text, facts->php_limit, facts->php_limit);
    return text;
}

const char *htaccess_prelude(void)
{
    return prelude_code;
}
