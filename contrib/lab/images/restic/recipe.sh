# shellcheck shell=bash
# docker.io/restic/restic: the real restic, with jq, laid out as in its makers' image.

build_restic() {
	BELOW=alpine take_linked restic usr/bin/jq
	install "$TOOLS/restic" "$WORK/restic/usr/bin"

	image docker.io/restic/restic:0.18.1 '{
		"Entrypoint": ["/usr/bin/restic"], "Env": ["PATH='"$SEARCH_PATH"'"]
	}' alpine restic
}
