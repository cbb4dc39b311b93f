#!/bin/sh
# Fails if the working tree changes the Go API of a release incompatibly. Internal packages are no part of that API.
# Usage: apidiff.sh, with apidiff in PATH.
set -eu
cd "$(dirname "$0")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
module=$(go list -m)

fail() {
	echo "$*" >&2
	exit 1
}

releases=$(grep '^[^#]' scripts/releases.txt) || fail "scripts/releases.txt lists no release."
for release in $releases; do
	git cat-file -e "$release^{commit}" 2>/dev/null ||
		fail "The API cannot be checked without release $release, which git does not have here." \
			"Use a full clone, or run: git fetch --unshallow"
done

apidiff -m -w "$stage/tree.api" "$module"
for release in $releases; do
	mkdir "$stage/$release"
	git archive --output "$stage/$release.tar" "$release"
	tar -xf "$stage/$release.tar" -C "$stage/$release"
	(cd "$stage/$release" && apidiff -m -w "$stage/$release.api" "$module")

	# apidiff exits 0 whatever it finds, and names each internal package on stderr.
	changes=$(apidiff -m -incompatible "$stage/$release.api" "$stage/tree.api" 2>"$stage/log") ||
		fail "$(cat "$stage/log")"
	[ -z "$changes" ] || fail "These changes break the Go API of release $release:
$changes"
	echo "The Go API of release $release is kept."
done
