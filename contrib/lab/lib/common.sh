# shellcheck shell=bash
# What every part of the lab shares. Sourcing this file loads all the parts.

shopt -s inherit_errexit

LAB=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
CHECKOUT=${LAB%/contrib/lab}
TOOLS=$("$CHECKOUT/contrib/setup" --path)
readonly LAB CHECKOUT TOOLS

# Root inside a lab is this user of the host, who owns nothing else.
readonly HOST_UID=100000

# Every lab has a network of its own, so all labs use the same addresses.
readonly NODE_IP=10.200.0.1 POD_NET=10.201.0.0/22 SERVICE_NET=10.202.0.0/16
readonly API_SERVICE_IP=10.202.0.1 API_URL=https://127.0.0.1:6443 CHART_PORT=8879

# The lab's folder, as folder_choose resolved it.
DIR=

die() {
	echo "lab: $*" >&2
	exit 1
}

# within SECONDS COMMAND...: tries COMMAND until it succeeds or the time is up.
within() {
	local deadline=$((SECONDS + $1))
	until "${@:2}" &>/dev/null; do
		((SECONDS <= deadline)) || return 1
		sleep 0.1
	done
}

# shellcheck source=contrib/lab/lib/folder.sh
source "$LAB/lib/folder.sh"
# shellcheck source=contrib/lab/lib/namespaces.sh
source "$LAB/lib/namespaces.sh"
# shellcheck source=contrib/lab/lib/daemon.sh
source "$LAB/lib/daemon.sh"
# shellcheck source=contrib/lab/lib/credentials.sh
source "$LAB/lib/credentials.sh"
# shellcheck source=contrib/lab/lib/control-plane.sh
source "$LAB/lib/control-plane.sh"
# shellcheck source=contrib/lab/lib/containerd.sh
source "$LAB/lib/containerd.sh"
# shellcheck source=contrib/lab/lib/node.sh
source "$LAB/lib/node.sh"
# shellcheck source=contrib/lab/lib/catalogue.sh
source "$LAB/lib/catalogue.sh"
# shellcheck source=contrib/lab/lib/ingress.sh
source "$LAB/lib/ingress.sh"
# shellcheck source=contrib/lab/lib/mail.sh
source "$LAB/lib/mail.sh"
# shellcheck source=contrib/lab/lib/s3.sh
source "$LAB/lib/s3.sh"
# shellcheck source=contrib/lab/lib/operator.sh
source "$LAB/lib/operator.sh"
