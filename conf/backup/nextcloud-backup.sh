# shellcheck shell=sh source-path=SCRIPTDIR
# Runs the pause of a backup, in Nextcloud's image. The pause is a short lease that is renewed from
# here, so it ends even if the node dies.
. ./common.sh
. ./gate.sh
. ./login.sh

CRON_PAUSE=$CONFIG/.operator-cron-pause
WRITTEN=$CONFIG/.operator-written
ROLLBACK=/nextcloud/data/.operator-rollback
LEASE=15 CRON_WAIT=900 CHANGE_WAIT=10 UPLOAD_WAIT=3
# What ends after an upgrade's backup would be lost in a rollback, so that one waits for longer.
[ "$REASON" != upgrade ] || CHANGE_WAIT=60 UPLOAD_WAIT=60

renewers='' owns_pause='' is_drained=yes

# lease FILE SECONDS: a lease that has lapsed is never taken up again.
lease() {
	now=$(date +%s)
	limit=$((now + $2))
	end=$((now + LEASE < limit ? now + LEASE : limit))
	try volume set_end "$1" $end
	while sleep 2 && now=$(date +%s) && [ "$now" -lt $end ]; do
		before=$end end=$((now + LEASE < limit ? now + LEASE : limit))
		set_end "$1" $end
		[ "$(date +%s)" -lt $before ] || { end=0 && set_end "$1" 0; }
	done 3<&- 4>&- &
	renewers="$renewers $!"
}

stop_renewing() {
	for renewer in $renewers; do
		kill -KILL "$renewer" 2>/dev/null || true
		wait "$renewer" 2>/dev/null || true
	done
	renewers=
}

lift() {
	stop_renewing
	[ -z "$owns_pause" ] || rm -f "$PAUSE"
	rm -f "$CRON_PAUSE" "$WRITTEN"
}

clean_up() {
	lift
	[ -z "$ON_VOLUME" ] || rm -rf $ROLLBACK
}

lasts() {
	[ "$(cat "$PAUSE" 2>/dev/null || echo 0)" -gt "$(date +%s)" ]
}

# has_ended KIND [SECONDS]: whether all requests of that kind have, at once or in that time.
has_ended() {
	flock -n "$CONFIG/.operator-$1.lock" true ||
		{ [ "${2:-}" ] && timeout "$2" flock "$CONFIG/.operator-$1.lock" true; }
}

holds_nextcloud() {
	[ -s "$CONFIG/config.php" ] && { [ -e /nextcloud/data/.ncdata ] || [ -e /nextcloud/data/.ocdata ]; }
}

on_prepare() {
	if ! holds_nextcloud; then
		answer=lost
		# A file of ours would keep the image from filling an empty folder.
		[ "$REASON" = restore ] || return 0
	fi
	# A step's backup on the volume holds no files anyway, and a safety backup saves what it can.
	if [ -z "$ON_VOLUME" ] && [ "$REASON" != restore ]; then
		objection=$(try config php /scripts/check-config.php)
		case $objection in *other-store) fail other-store ;; *other-folder) fail other-folder ;; esac
	fi
	trap clean_up EXIT
	install_gate
	[ -z "$ON_VOLUME" ] || try volume rm -rf $ROLLBACK
	# An earlier try at the same upgrade may have left a lasting pause. Any other is not ours.
	if [ "$REASON" = upgrade ] || [ "$(cat "$PAUSE" 2>/dev/null)" != "$FOR_EVER" ]; then
		owns_pause=yes
		try volume set_end "$PAUSE" 0
	fi
	[ "$LOGIN" != config ] || [ ! -s "$CONFIG/config.php" ] || try config php /scripts/read-config.php
}

on_hold_cron() {
	[ "$MAX_PAUSE" != 0 ] || return 0
	lease "$CRON_PAUSE" 86400
	has_ended cron $CRON_WAIT || [ "$REASON" != upgrade ] || fail busy "a cron job"
}

on_pause() {
	if [ "$MAX_PAUSE" != 0 ]; then
		[ -z "$owns_pause" ] || lease "$PAUSE" "$MAX_PAUSE"
		has_ended change $CHANGE_WAIT && has_ended cron || is_drained=
		# An upload changes nothing until it ends, and the gate then leaves a mark.
		has_ended upload $UPLOAD_WAIT || [ "$REASON" != upgrade ] || is_drained=
	fi
	[ "$is_drained" ] || [ "$REASON" != upgrade ] || fail busy "an upload or another request"
	rm -f "$WRITTEN"
}

on_resume() {
	# An upload that has just been stored is about to leave its mark.
	! lasts || has_ended upload || sleep 1
	if [ "$is_drained" ] && has_ended change && has_ended cron && [ ! -e "$WRITTEN" ] &&
		{ lasts || [ -z "$HAS_PODS" ]; }; then
		answer=exact
	fi
	[ "$REASON" = upgrade ] || lift
	[ "$REASON" != upgrade ] || [ "$answer" = exact ] || fail lapsed
}

on_stay_paused() {
	stop_renewing
	lasts || fail lapsed
	pause_for_ever
	owns_pause=
	trap lift EXIT
}

share_authority
serve
