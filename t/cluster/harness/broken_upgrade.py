"""An upgrade that fails halfway and for good, on the real Nextcloud as on the stand-in."""

COMPLAINT = "This migration never works"

# A pre-upgrade hook: `hooks(pre_upgrade=BREAK_UPGRADE)`. It adds an enabled app whose migration
# throws. By then `occ upgrade` has turned on maintenance mode in config.php, and has migrated the
# apps whose names come first. It exits with 5, and so does every later try.
BREAK_UPGRADE = r"""set -e
app=/var/www/html/custom_apps/zz_broken
mkdir -p $app/appinfo $app/lib/Migration
cat >$app/appinfo/info.xml <<'END'
<info>
  <id>zz_broken</id><name>Broken</name><namespace>Broken</namespace><version>2.0.0</version>
  <dependencies><nextcloud min-version="32" max-version="99"/></dependencies>
</info>
END
cat >$app/lib/Migration/Version2Date20260101000000.php <<'END'
<?php
namespace OCA\Broken\Migration;
class Version2Date20260101000000 extends \OCP\Migration\SimpleMigrationStep {
    public function postSchemaChange($output, $schema, $options): void {
        throw new \RuntimeException('This migration never works');
    }
}
END
php /var/www/html/occ config:app:set zz_broken installed_version --value 1.0.0
php /var/www/html/occ config:app:set zz_broken enabled --value yes"""

# Another such hook. The check of the apps has passed, and then the upgrade finds no app store.
LOSE_APP_STORE = (
    "php /var/www/html/occ config:system:set appstoreenabled --type=boolean --value=false"
)
