# shellcheck shell=sh disable=SC2016
# Nextcloud asks whether its bucket exists, and gives up if its key opens only a prefix.
bucket_settings=/var/www/html/config/operator-bucket.config.php
[ -s $bucket_settings ] || echo '<?php $CONFIG = getenv("OBJECTSTORE_S3_BUCKET")
    ? ["objectstore" => ["arguments" => ["verify_bucket_exists" => false]]] : [];' >$bucket_settings
