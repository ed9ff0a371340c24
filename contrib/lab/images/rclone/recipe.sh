# shellcheck shell=bash
# docker.io/rclone/rclone: the real rclone, laid out as in its makers' image, which has no jq.

build_rclone() {
	install -D "$TOOLS/rclone" "$WORK/rclone/usr/local/bin/rclone"
	mkdir "$WORK/rclone/data"

	image docker.io/rclone/rclone:1.73.3 '{
		"Entrypoint": ["rclone"], "WorkingDir": "/data",
		"Env": ["PATH='"$SEARCH_PATH"'", "XDG_CONFIG_HOME=/config"]
	}' alpine rclone
}
