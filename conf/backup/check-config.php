<?php
// Prints the cause of a failure if Nextcloud keeps users' files where the backup does not look.

$CONFIG = [];
require '/nextcloud/config/config.php';

if (!empty($CONFIG['objectstore_multibucket']) || (!empty($CONFIG['objectstore']) && !getenv('HAS_OBJECTS'))) {
    echo 'other-store';
} elseif (rtrim($CONFIG['datadirectory'] ?? '/var/www/html/data', '/') !== getenv('DATA_FOLDER')) {
    echo 'other-folder';
}
