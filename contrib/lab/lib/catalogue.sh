# shellcheck shell=bash
# Which Nextcloud a lab offers: the chart repository, the version map and the profiles.

readonly STAND_IN_IMAGES=(lab.test/stand-in-nextcloud:{32.0.2,33.0.2,34.0.1})
readonly STABLE_MAJOR=33

# catalogue_check ARCHIVE...: finds a mistake in the variables before anything has started.
catalogue_check() {
	catalogue_images "$@" >/dev/null
	[[ -z ${LAB_NEXTCLOUD_CHART:-} ]] || [[ $(chart_field "$LAB_NEXTCLOUD_CHART" name) == nextcloud ]] ||
		die "LAB_NEXTCLOUD_CHART: $LAB_NEXTCLOUD_CHART is not a chart named nextcloud;" \
			"name the .tgz that 'helm pull' writes"
}

# chart_field ARCHIVE FIELD
chart_field() {
	tar --extract --to-stdout --file "$1" --wildcards --no-wildcards-match-slash '*/Chart.yaml' |
		sed -n "s/^$2: *//p" | tr -d "\"'"
}

# catalogue_images ARCHIVE...: prints "VERSION IMAGE" lines, oldest first.
catalogue_images() {
	local image
	if (($#)); then
		/usr/bin/python3 "$LAB/archive_versions.py" "$@"
	else
		for image in "${STAND_IN_IMAGES[@]}"; do
			echo "${image##*:} $image"
		done
	fi | sort --version-sort
}

catalogue_serve_charts() {
	if [[ ${LAB_NEXTCLOUD_CHART:-} ]]; then
		install --mode 644 "$LAB_NEXTCLOUD_CHART" \
			"$DIR/charts/nextcloud-$(chart_field "$LAB_NEXTCLOUD_CHART" version).tgz"
	else
		catalogue_package_stand_in
	fi
	as_admin helm repo index "$DIR/charts"
	# On the node's address too, for an operator that runs in a pod.
	daemon_launch charts python3 -m http.server --bind 0.0.0.0 --directory charts "$CHART_PORT"
	daemon_await charts as_admin curl --silent --fail "http://127.0.0.1:$CHART_PORT/index.yaml"
}

catalogue_package_stand_in() {
	local chart=$DIR/tmp/nextcloud
	cp --recursive "$LAB/chart" "$chart"
	cp --recursive "$LAB/images/nextcloud/server/config" "$chart/default-configs"
	/usr/bin/python3 "$LAB/values_schema.py" <"$chart/values.yaml" >"$chart/values.schema.json"
	as_admin helm package "$chart" --destination "$DIR/charts" >/dev/null
	rm --recursive "$chart"
}

# catalogue_apply ARCHIVE...
catalogue_apply() {
	{
		catalogue_version_map "$@"
		cat "$LAB/etc/profiles.yaml"
	} | as_admin kubectl apply --filename - >/dev/null
}

catalogue_version_map() {
	local chart_version images version image stable=
	chart_version=$(chart_field "$DIR"/charts/nextcloud-*.tgz version)
	images=$(catalogue_images "$@")
	cat <<END
apiVersion: k8s.bnerd.com/v1alpha1
kind: NextcloudVersionMap
metadata:
  name: default
spec:
  versions:
END
	while read -r version image; do
		echo "    \"$version\": {chartVersion: \"$chart_version\", image: \"$image\"}"
		[[ $stable && ${version%%.*} -gt $STABLE_MAJOR ]] || stable=$version
	done <<<"$images"
	read -r version image <<<"${images##*$'\n'}"
	echo "  aliases: {stable: \"$stable\", latest: \"$version\"}"
}
