# shellcheck shell=sh
# Run by the pre-installation hook, for the settings that must hold during the install already.
# Nextcloud copies them into config.php, and the start script then removes this file.
cat >/var/www/html/config/operator-install.config.php <<'END'
<?php $CONFIG = json_decode(file_get_contents('/operator/install.json'), true);
END
