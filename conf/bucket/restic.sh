# shellcheck shell=sh disable=SC2154 # keys.sh comes first
# Reads the "snapshots" or the "kit" ($1) of several repositories at once, and writes to none.
# Each further line of the input, up to an empty one, is PATH SNAPSHOT PASSWORD [PREVIOUS-PASSWORD].
# The output has a line of JSON for each: {path, status, errors, found}.
export AWS_ACCESS_KEY_ID="$access_key" AWS_SECRET_ACCESS_KEY="$secret_key" AWS_DEFAULT_REGION="$region"
wanted=$1 kit=$2 WRONG_PASSWORD=12

# restic would retry a server that is away for 15 minutes.
ask_restic() {
	status=0
	case $wanted in
	snapshots) set -- 90 restic snapshots --tag backup --json ;;
	kit) set -- 300 restic dump "$snapshot" "$kit" ;;
	esac
	RESTIC_PASSWORD=$password timeout -s KILL "$@" --no-lock --no-cache >found 2>errors || status=$?
}

read_repository() {
	export RESTIC_REPOSITORY="s3:${endpoint:-https://s3.amazonaws.com}/$bucket/$path"
	cd "$(mktemp -d "$work/repository.XXXXXX")" || exit
	ask_restic
	if [ $status = $WRONG_PASSWORD ] && [ "$previous_password" ]; then
		password=$previous_password
		ask_restic
	fi
	# restic only warns if it skips a snapshot, which may be the newest.
	[ $status != 0 ] || ! grep -q '^could not load\|^Ignoring' errors || status=1
	head -c 16000000 found | jq -Rsc --arg path "$path" --arg wanted "$wanted" --argjson status $status \
		--arg errors "$(tail -n 2 errors | jq -Rr '(fromjson? | objects | .message) // .')" '
		{path: $path, status: $status, errors: $errors} +
		if $status != 0 then {}
		elif $wanted == "kit" then {found: .}
		else {found: (fromjson | sort_by(.time) | reverse | .[:500] |
			map({id, time, tags, bytes: .summary.total_bytes_processed}))}
		end' >answer ||
		jq -nc --arg path "$path" '{path: $path, status: 1, errors: "its answer cannot be read"}' >answer
}

while read -r path snapshot password previous_password && [ "$path" ]; do
	read_repository </dev/null &
done
wait
cat "$work"/repository.*/answer
