# shellcheck shell=dash disable=SC2154,SC3040 # the Secret's keys are variables; BusyBox has pipefail
# Run with `sh -c` in rclone's image: erases an instance's prefix, its repository, or both, with all
# old versions. The answer is {"found": 0}, or the cause of a failure as plain text.
# Kubernetes expands a dollar before a bracket or another dollar, so this file has neither.
set -o pipefail
exec >/dev/termination-log
export RCLONE_CONFIG=/dev/null RCLONE_RETRIES=2 RCLONE_LOW_LEVEL_RETRIES=2 RCLONE_CONTIMEOUT=10s \
	RCLONE_TIMEOUT=30s RCLONE_CHECKERS=16 RCLONE_S3_NO_CHECK_BUCKET=true

# Leaves out the time and the request's ID, so that one cause always reads the same.
give_up() {
	printf '%s: ' "$1"
	tail -n 1 /tmp/errors | sed -E 's/^[0-9/]+ [0-9:]+ [A-Z]+ ?: //; s/.*(HostID: [^,]*,|api error) //' |
		tr -d '\n'
	exit
}

# Exit code 3 is that of a folder or a bucket that does not exist.
run() {
	rclone "$@" 2>/tmp/errors || [ $? = 3 ]
}

# erase FOLDER ENDPOINT REGION ACCESS_KEY SECRET_KEY [PATH_STYLE]: FOLDER ends in a slash, so that
# no other whose name begins alike goes with it.
erase() {
	export RCLONE_S3_PROVIDER=AWS RCLONE_S3_ENDPOINT="$2" RCLONE_S3_REGION="$3" \
		RCLONE_S3_ACCESS_KEY_ID="$4" RCLONE_S3_SECRET_ACCESS_KEY="$5" RCLONE_S3_FORCE_PATH_STYLE="${6:-true}"
	[ -z "$2" ] || RCLONE_S3_PROVIDER=Other
	{ run lsf --max-depth 1 ":s3:$1" >/dev/null && run purge ":s3:$1" &&
		run lsf --recursive --files-only ":s3:$1" >/tmp/left; } || give_up "$1"
	# A key that opens only a prefix cannot see that the bucket has versions, and purge then keeps them.
	if rclone lsf --recursive --files-only --s3-versions ":s3:$1" >/tmp/old 2>/dev/null && [ -s /tmp/old ]; then
		{ run delete --s3-versions ":s3:$1" &&
			run lsf --recursive --files-only --s3-versions ":s3:$1" >/tmp/left; } || give_up "$1"
	fi
	[ ! -s /tmp/left ] || { printf '%s: objects are left after the purge' "$1" && exit; }
}

if [ "$prefix" ]; then
	[ "$useSsl" = false ] && scheme=http || scheme=https
	erase "$bucket/$prefix" "${address:+$scheme://$address}" "${region:-eu-west-1}" "$accessKey" "$secretKey" \
		"$usePathStyle"
fi
if [ "$repository" ]; then
	mkdir /tmp/authority && printf '%s\n' "$repositoryCertificate" >/tmp/authority/ca.crt
	[ -z "$repositoryCertificate" ] || export SSL_CERT_DIR=/tmp/authority
	erase "$repository/" "$repositoryEndpoint" "$repositoryRegion" "$repositoryAccessKey" "$repositorySecretKey"
fi
printf '{"found": 0}'
