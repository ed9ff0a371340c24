# shellcheck shell=sh source-path=SCRIPTDIR disable=SC3040,SC2016 # BusyBox has pipefail; awk's dollars
# Saves and restores the files of an instance that keeps them in S3.
#
# Each pass copies what has changed into new folders, the generations, and then writes a list into
# lists/. That has a line for each object: name, size, time and the generation that holds it, with
# tabs between them. Nothing is overwritten, and a list exists only while all that it names does.
. ./common.sh
set -o pipefail
cd /tmp || exit

export RCLONE_CONFIG_SAVED_REMOTE="bucket:$REPOSITORY/objects" RCLONE_CONFIG_FILES_PROVIDER=AWS
if [ "${FILES_ADDRESS:-}" ]; then
	[ "$FILES_USE_SSL" = false ] && scheme=http || scheme=https
	export RCLONE_CONFIG_FILES_PROVIDER=Other RCLONE_CONFIG_FILES_ENDPOINT="$scheme://$FILES_ADDRESS" \
		RCLONE_CONFIG_FILES_FORCE_PATH_STYLE="$FILES_PATH_STYLE"
fi
export RCLONE_CONFIG_FILES_REGION="${FILES_REGION:-eu-west-1}" # as Nextcloud has it
FILES=files:${FILES_BUCKET:-}/${FILES_PREFIX:-}
BATCH=10000 # objects for each run of rclone, which keeps them all in memory
LIST_EVERY=300 # seconds, so that the next try at a long pass need not start from nothing
bytes_added=0
failure_code=$NOTHING_CHANGED # until on_restore
mkfifo errors.pipe

fields() {
	awk -F '\t' -v OFS='\t' "$@"
}

# saved ARGUMENT...: runs rclone on the backups alone.
saved() {
	try_rclone bucket "$@"
}

# No hash, which would cost a request for each multipart object. rclone spells out tabs in names.
list_files() {
	try_rclone objects lsf "$FILES" --recursive --files-only --format pst --time-format max \
		--separator "$(printf '\t')" >present
}

# list_saved FOLDER: one that does not exist is empty.
list_saved() {
	saved lsf "saved:$1" --recursive --files-only
}

# Cuts the input into the files batch.N.
make_batches() {
	rm -f batch.*
	awk -v size=$BATCH '{ file = sprintf("batch.%06d", (NR - 1) / size) }
		file != last { close(last); last = file } { print > file }'
}

# transfer FROM TO BATCH TRIES: skips objects that are gone, and returns rclone's status. It fails
# once errors pile up, since rclone would go on to try every object on a server that is away.
transfer() {
	cut -f 1 "$3" >names
	rclone copy "$1" "$2" --files-from-raw names --no-traverse --no-check-dest --retries "$4" 2>errors.pipe &
	awk -v rclone=$! '{ print } / ERROR / && !/not found|NoSuchKey|StatusCode: 404/ && ++errors == 32 {
		system("kill -KILL " rclone); exit }' <errors.pipe >errors
	status=0
	wait $! || status=$?
	[ $status -lt 128 ] || fail_as_rclone objects
	done_count=$((done_count + $(wc -l <names)))
	echo "percent $((10 + 80 * done_count / total_count))" >&4
	return $status
}

# Names sort by age, even if a clock is behind.
new_generation() {
	generation=$(date +%s)
	[ "$generation" -gt "${newest:-0}" ] || generation=$((newest + 1))
	newest=$generation
	generation=$generation-$(od -An -N4 -tx4 /dev/urandom | tr -d ' ')
}

on_open() {
	RCLONE_CONFIG_SAVED_PASSWORD=$(echo "$1" | rclone obscure -)
	export RCLONE_CONFIG_SAVED_PASSWORD
	list_saved lists >names
	sort names >lists
	list=$(tail -n 1 lists)
	newest=${list%-*}
}

read_newest_list() {
	: >previous
	[ -z "$list" ] || saved copyto "saved:lists/$list" previous --ignore-times
}

write_list() {
	new_generation
	saved copyto next "saved:lists/$generation" --no-check-dest
	list=$generation listed_at=$(date +%s)
}

# save_batch BATCH early|last: what an early pass misses as users change it, the last one copies.
save_batch() {
	new_generation
	if [ "$2" = early ]; then
		transfer "$FILES" "saved:$generation" "$1" 1 || true
	else
		transfer "$FILES" "saved:$generation" "$1" 3 || fail_as_rclone objects
	fi
	list_saved "$generation" >arrived
	fields -v generation="$generation" 'FILENAME == "arrived" { arrived[$0]; next }
		$1 in arrived { print $0, generation }' arrived "$1" >added
	cat added >>next
	bytes_added=$((bytes_added + $(bytes_in added)))
	[ "$(date +%s)" -lt $((listed_at + LIST_EVERY)) ] || write_list
}

# on_copy early|last: answers with the list's name, the bytes in it, those added so far, and how
# many objects vanished.
on_copy() {
	[ -e previous ] || read_newest_list
	list_files
	[ -s present ] || [ ! -s previous ] || [ "$REASON" = restore ] || fail no-objects
	: >next
	fields 'FILENAME == "previous" { held[$1, $2, $3] = $4; next }
		($1, $2, $3) in held { print $0, held[$1, $2, $3] > "next"; next } { print }' \
		previous present >changed

	done_count=0 total_count=$(wc -l <changed) listed_at=$(date +%s)
	if [ -s changed ]; then
		# Times are whole seconds. Once that second is over, no write can hide behind a listed one.
		sleep 1
		make_batches <changed
		for batch in batch.*; do save_batch "$batch" "$1"; done
	fi
	if [ -z "$list" ] || [ -s changed ] || [ "$(wc -l <next)" != "$(wc -l <previous)" ]; then
		write_list
	fi
	mv next previous
	answer="$list $(bytes_in previous) $bytes_added $(($(wc -l <present) - $(wc -l <previous)))"
}

bytes_in() {
	fields '{ sum += $2 } END { printf "%.0f", sum }' "$1"
}

# without FILE: prints the lines of the input that the file lacks.
without() {
	awk -v file="$1" 'BEGIN { while ((getline line <file) > 0) has[line] } !($0 in has)'
}

paths() {
	fields '{ print $4 "/" $1 }' "$@"
}

# Works out what a restore has to copy, and fails if the bucket lacks any of it.
on_find() {
	grep -qxF "$1" lists || fail objects-missing "the list $1"
	saved copyto "saved:lists/$1" wanted
	list_files
	fields 'FILENAME == "present" { has[$0]; next } !(($1 FS $2 FS $3) in has)' present wanted >changed
	list_saved '' >stored
	paths changed | without stored >missing
	[ ! -s missing ] || fail objects-missing "$(wc -l <missing) objects, such as $(head -n 1 missing)"
}

on_restore() {
	failure_code=1 done_count=0 total_count=$(wc -l <changed)
	generations=$(cut -f 4 changed | sort -u)
	for generation in $generations; do
		fields -v generation="$generation" '$4 == generation' changed | make_batches
		for batch in batch.*; do
			transfer "saved:$generation" "$FILES" "$batch" 3 || fail_as_rclone objects
		done
	done
	cut -f 1 wanted >names
	cut -f 1 present | without names >unwanted
	[ ! -s unwanted ] || try_rclone objects delete "$FILES" --files-from-raw unwanted
	# The source of a copy may have tidied them away since on_find.
	list_files
	cut -f 1 present >arrived
	without arrived <names >missing
	[ ! -s missing ] || fail objects-missing "$(wc -l <missing) objects, such as $(head -n 1 missing)"
}

# on_tidy LISTS: deletes all that those lists do not name, and the other lists first.
on_tidy() {
	: >needed
	for kept in $1; do
		grep -qxF "$kept" lists || fail objects-missing "the list $kept"
		saved copyto "saved:lists/$kept" kept --ignore-times
		{ echo "lists/$kept" && paths kept; } | without needed >new
		cat new >>needed
	done
	list=${1%% *}
	list_saved '' >stored
	without needed <stored >unused
	[ -s unused ] || return 0
	sed -n 's|^lists/||p' unused >names
	[ ! -s names ] || saved delete saved:lists --files-from-raw names
	saved delete saved: --files-from-raw unused
}

# A new list without the missing objects makes the next backup copy them again.
on_verify() {
	without stored <needed >missing
	[ -s missing ] || return 0
	read_newest_list
	fields 'FILENAME == "missing" { gone[$0]; next } !(($4 "/" $1) in gone)' missing previous >next
	write_list
	fail objects-missing "$(wc -l <missing) objects, such as $(head -n 1 missing)"
}

serve
