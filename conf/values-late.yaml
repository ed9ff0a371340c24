# Values that lie below all others and are no part of a release's digest, compiled into the operator.
# A change here runs Helm for nobody, and reaches an instance with its next release. So nothing here
# may change Nextcloud's own pod.
cronjob:
  cronjob:
    # Not while the image copies or installs. The log that cron.php would leave in an empty data
    # folder makes the image skip setting that folder's owner, and Nextcloud then never serves.
    command:
      - sh
      - -c
      - >-
        cd /var/www/html && [ -s config/config.php ] && flock -ns nextcloud-init-sync.lock true || exit 0;
        exec php -f cron.php -- --verbose
