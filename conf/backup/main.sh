# shellcheck shell=sh
# The first process of each container of a backup's Job. It runs the script that is named, and
# passes SIGTERM on to all that the script has started. docs/design.md describes the pod.
script=$1
shift
sh -eu "/scripts/$script.sh" "$@" &
trap 'trap "" TERM; kill 0; wait; exit 143' TERM
wait $!
