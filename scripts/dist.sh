#!/bin/sh
# Builds the release into dist/: an archive for each system, a .deb for each Linux, and their checksums.
# Usage: dist.sh VERSION LDFLAGS, after bin/twinbench is built.
set -eu
version=$1 ldflags=$2
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
umask 022
mkdir -p dist
rm -f dist/twinbench_* dist/SHA256SUMS
out=$(pwd)/dist

mkdir -p "$stage/shared/completions"
for shell in bash zsh fish powershell; do bin/twinbench completion $shell >"$stage/shared/completions/twinbench.$shell"; done
bin/twinbench man >"$stage/shared/twinbench.1"
cp -R README.md LICENSE docs examples "$stage/shared"
# The licences of the modules that the binary holds.
go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/twinbench | sort -u | while read -r module folder; do
	printf '\n==== %s ====\n\n' "$module"
	cat "$folder"/LICENSE* 2>/dev/null || true
done >"$stage/shared/THIRD_PARTY_LICENSES"

deb() {
	root=$stage/deb-$2
	install -D "$1/twinbench" "$root/usr/bin/twinbench"
	install -D -m 644 "$1/completions/twinbench.bash" "$root/usr/share/bash-completion/completions/twinbench"
	install -D -m 644 "$1/completions/twinbench.zsh" "$root/usr/share/zsh/vendor-completions/_twinbench"
	install -D -m 644 "$1/completions/twinbench.fish" "$root/usr/share/fish/vendor_completions.d/twinbench.fish"
	install -d "$root/DEBIAN" "$root/usr/share/man/man1" "$root/usr/share/doc/twinbench"
	gzip -9n <"$1/twinbench.1" >"$root/usr/share/man/man1/twinbench.1.gz"
	cp -R "$1/README.md" "$1/docs" "$1/examples" "$root/usr/share/doc/twinbench"
	cat "$1/LICENSE" "$1/THIRD_PARTY_LICENSES" >"$root/usr/share/doc/twinbench/copyright"
	case $version in
	v[0-9]*) number=${version#v} ;;
	*) number=0.0.$(git rev-list --count HEAD 2>/dev/null || echo 0)+$version ;;
	esac
	cat >"$root/DEBIAN/control" <<CONTROL
Package: twinbench
Version: $(echo "$number" | tr - +)
Architecture: $2
Maintainer: The twinbench authors
Section: devel
Priority: optional
Depends: libc6
Recommends: ocl-icd-libopencl1 | libopencl1, pocl-opencl-icd | opencl-icd
Suggests: oclgrind
Description: run the same kernels through CUDA and OpenCL, verified and fairly timed
CONTROL
	dpkg-deb --root-owner-group -Zxz --build "$root" "$out/twinbench_${version}_$2.deb" >/dev/null
}

for target in linux/amd64 linux/arm64 windows/amd64 darwin/amd64 darwin/arm64; do
	system=${target%/*} arch=${target#*/}
	name=twinbench_${version}_${system}_$arch
	cp -R "$stage/shared" "$stage/$name"
	GOOS=$system GOARCH=$arch go build -trimpath -ldflags="$ldflags" -o "$stage/$name/" ./cmd/twinbench
	case $system in
	windows) (cd "$stage" && zip -qr "$out/$name.zip" "$name") ;;
	*) tar -C "$stage" --owner=0 --group=0 -czf "$out/$name.tar.gz" "$name" ;;
	esac
	[ "$system" != linux ] || deb "$stage/$name" "$arch"
done
cd dist && sha256sum twinbench_* | tee SHA256SUMS
