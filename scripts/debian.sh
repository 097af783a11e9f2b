# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Fetches Debian packages into the current directory. It keeps its
# own package lists there, so it needs no root, and no particular apt sources.

mirror=${DEBIAN_MIRROR:-http://deb.debian.org}
keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# Makes apt_get and apt_cache see only the given "ARCHIVE SUITE"s: their
# packages, or with apt_type=deb-src their sources. apt_arch lists other
# architectures than amd64; a package is of the first unless its name says otherwise.
use_suites() {
	local arch=${apt_arch:-amd64}

	mkdir -p .apt/{lists/partial,none}
	printf "${apt_type:-deb} [arch=$arch signed-by=$keyring] $mirror/%s main\n" "$@" \
		>.apt/sources.list
	apt_options=(
		-o "Dir::Etc::SourceList=$PWD/.apt/sources.list" -o "Dir::Etc::SourceParts=$PWD/.apt/none"
		-o "Dir::State::Lists=$PWD/.apt/lists" -o "Dir::Cache=$PWD/.apt"
		-o Dir::State::status=/dev/null -o "APT::Sandbox::User=$(id -un)"
		-o "APT::Architecture=${arch%%,*}" -o "APT::Architectures=$arch"
		-o Acquire::Languages=none -o Acquire::Retries=3
	)
	apt_get update --error-on=any
}

apt_get() {
	apt-get "${apt_options[@]}" "$@"
}

apt_cache() {
	apt-cache "${apt_options[@]}" "$@"
}

# unpack DIRECTORY PACKAGE...
unpack() {
	local dir=$1 deb

	shift
	rm -f ./*.deb
	apt_get download "$@"
	for deb in ./*.deb; do
		dpkg-deb -x "$deb" "$dir"
		rm "$deb"
	done
}
