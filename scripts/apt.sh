# shellcheck shell=bash
# Debian packages, for the other scripts.

apt_as_root() {
	local sudo=()
	if ((EUID != 0)); then
		sudo=(sudo)
		if ! command -v sudo >/dev/null; then
			echo "sudo is not installed. As root, run this and try again: apt-get $*" >&2
			return 1
		fi
	fi
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get "$@"
}

# Installs those of the named packages that are missing.
apt_install() {
	local package missing=()
	if ! command -v dpkg-query >/dev/null; then
		echo "This is not Debian, so install the equivalents of these yourself: $*" >&2
		return
	fi
	for package; do
		[[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
	done
	((${#missing[@]} > 0)) || return 0
	echo "Installing ${missing[*]}"
	# One unreachable source fails the update, and the install may well succeed without it.
	apt_as_root update -qq || true
	apt_as_root install --yes --no-install-recommends "${missing[@]}"
}

# Runs apt-get with its state in FOLDER/apt, so that the machine's own packages are left alone.
# Usage: apt_apart FOLDER ARGUMENT...
apt_apart() {
	local state=$1/apt
	shift
	mkdir -p "$state"/{lists,archives}/partial
	touch "$state/status"
	apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state" "$@"
}
