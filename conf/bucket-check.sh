# shellcheck shell=dash disable=SC2154,SC3040 # the Secret's keys are variables; BusyBox has pipefail
# Run with `sh -c` in rclone's image before the first install: looks for an object under the
# prefix $1. The answer is {"found": 0 or 1}, or the cause of a failure as plain text.
# Kubernetes expands a dollar before a bracket or another dollar, so this file has neither.
set -o pipefail
exec >/dev/termination-log

# The server, the region and the style of address are those that Nextcloud would use.
export RCLONE_CONFIG=/dev/null RCLONE_S3_PROVIDER=AWS RCLONE_S3_REGION="${region:-eu-west-1}" \
	RCLONE_S3_ACCESS_KEY_ID="$accessKey" RCLONE_S3_SECRET_ACCESS_KEY="$secretKey" \
	RCLONE_RETRIES=1 RCLONE_LOW_LEVEL_RETRIES=1 RCLONE_CONTIMEOUT=10s RCLONE_TIMEOUT=10s
if [ -n "$address" ]; then
	[ "$useSsl" = false ] && scheme=http || scheme=https
	export RCLONE_S3_PROVIDER=Other RCLONE_S3_ENDPOINT="$scheme://$address" \
		RCLONE_S3_FORCE_PATH_STYLE="$usePathStyle"
fi
[ "$RCLONE_S3_REGION" = us-east-1 ] || export RCLONE_S3_LOCATION_CONSTRAINT="$RCLONE_S3_REGION"

# Leaves out the time and the request's ID, so that one cause always reads the same.
print_cause() {
	tail -n 1 /tmp/errors | sed -E 's/^[0-9/]+ [0-9:]+ [A-Z]+ ?: //; s/.*(HostID: [^,]*,|api error) //' |
		tr -d '\n'
}

# The listing ends after a page or two, since head closes the pipe.
rclone lsf --recursive --files-only --s3-list-chunk 100 ":s3:$bucket/$1" 2>/tmp/errors |
	head -n 1 >/tmp/first
status=$? no_bucket=3

if [ -s /tmp/first ]; then
	printf '{"found": 1}'
# rclone follows Amazon to the bucket's region, and Nextcloud does not.
elif grep -o 'Switched region to "[^"]*"' /tmp/errors >/tmp/region; then
	head -n 1 /tmp/region | sed 's/Switched region to/set the key region to/' | tr -d '\n'
elif [ $status = 0 ]; then
	printf '{"found": 0}'
elif [ $status != $no_bucket ]; then
	print_cause
# Nextcloud would create it too, but would tell nobody if it could not.
elif rclone mkdir ":s3:$bucket" 2>/tmp/errors; then
	printf '{"found": 0}'
else
	printf 'the bucket does not exist, and cannot be created: '
	print_cause
fi
