#!/bin/sh
# Builds dist/docket-VERSION-OS-ARCH.tar.gz for each platform, and dist/SHA256SUMS.
set -eu
cd "$(dirname "$0")/.."
version=${1:-$(git describe --tags --always --dirty)}
mkdir -p dist
rm -f dist/docket-*.tar.gz

for platform in linux-amd64 linux-arm64 darwin-amd64 darwin-arm64; do
  export GOOS="${platform%-*}" GOARCH="${platform#*-}" CGO_ENABLED=0
  name=docket-$version-$platform
  mkdir -p "dist/$name"
  go build -trimpath -ldflags "-s -w -X main.version=$version" -o "dist/$name/docket" ./cmd/docket
  cp -R README.md CHANGELOG.md docs examples "dist/$name"

  {
    echo "Go $(go env GOROOT)"
    go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/docket | sort -u
  } | while read -r module dir; do
    printf '\n======== %s\n\n' "$module"
    licences=$(find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +)
    [ -n "$licences" ] || { echo "$module has no licence file" >&2; exit 1; }
    printf '%s\n' "$licences"
  done >"dist/$name/THIRD-PARTY-LICENCES.txt"
  for licence in static/vendor/*.LICENSE; do
    printf '\n======== %s\n\n' "$(basename "$licence" .LICENSE)"
    cat "$licence"
  done >>"dist/$name/THIRD-PARTY-LICENCES.txt"

  tar -C dist -czf "dist/$name.tar.gz" "$name"
  rm -r "dist/$name"
done

cd dist
sum=$(command -v sha256sum || echo 'shasum -a 256')
$sum docket-*.tar.gz | tee SHA256SUMS
