# shellcheck shell=sh source-path=SCRIPTDIR
# Proves the endpoint, the keys and the bucket. restic would retry for 15 minutes, and would make a
# bucket whose name is mistyped.
. ./common.sh

try_rclone bucket lsf "bucket:$REPOSITORY/" --retries 1 --low-level-retries 2 --contimeout 10s \
	--timeout 20s >/dev/null
