# shellcheck shell=sh disable=SC2034 # the script that follows reads the variables
# The start of each command in a bucket pod. It reads the bucket and its keys, a line for each.
set -eu
read -r endpoint
read -r region
read -r bucket
read -r access_key
read -r secret_key
read -r certificate

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
if [ "$certificate" ]; then
	# Go adds what it finds in this folder to the image's own authorities.
	export SSL_CERT_DIR="$work/authority"
	mkdir "$SSL_CERT_DIR"
	echo "$certificate" | base64 -d >"$SSL_CERT_DIR/ca.crt"
fi
