# shellcheck shell=sh disable=SC2154 # keys.sh comes first
# Runs rclone with the arguments, and with the remote "bucket:".
export RCLONE_CONFIG=/dev/null RCLONE_CONFIG_BUCKET_TYPE=s3 RCLONE_CONFIG_BUCKET_PROVIDER=AWS \
	RCLONE_CONFIG_BUCKET_NO_CHECK_BUCKET=true RCLONE_CONFIG_BUCKET_REGION="$region" \
	RCLONE_CONFIG_BUCKET_ACCESS_KEY_ID="$access_key" RCLONE_CONFIG_BUCKET_SECRET_ACCESS_KEY="$secret_key" \
	RCLONE_RETRIES=1 RCLONE_LOW_LEVEL_RETRIES=2 RCLONE_CONTIMEOUT=10s RCLONE_TIMEOUT=30s
[ -z "$endpoint" ] || export RCLONE_CONFIG_BUCKET_PROVIDER=Other RCLONE_CONFIG_BUCKET_ENDPOINT="$endpoint"

# Its last line has the cause, at the end. The first word tells that from a failure of the pod.
rclone "$@" </dev/null 2>"$work/errors" || {
	echo "rclone: $(tail -n 1 "$work/errors" | tail -c 500)" >&2
	exit 1
}
