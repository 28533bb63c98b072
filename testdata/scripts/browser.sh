#!/usr/bin/env bash
# Checks the HTML report in Chromium, on scripted sample consults.
#
#   testdata/scripts/browser.sh             leaves pages and screenshots in .cache/browser
#   testdata/scripts/browser.sh --update    also renews docs/report.png, with pngquant
#
# Needs Node.js 20 or later, and Chromium on PATH or in $CHROMIUM (on Debian:
# apt-get install chromium fonts-inter pngquant). The browser stays offline.
set -euo pipefail

packages=(playwright-core@1.64.1 axe-core@4.14.1)

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=$root/.cache/browser

fail() {
	echo "browser.sh: $*" >&2
	exit 1
}

command -v npm >/dev/null || fail "Node.js and npm are needed"
CHROMIUM=${CHROMIUM:-$(command -v chromium || command -v chromium-browser)} || fail "install Chromium, or set CHROMIUM to its path"

if [[ $(cat "$cache/installed" 2>/dev/null) != "${packages[*]}" ]]; then
	mkdir -p "$cache"
	npm install --prefix "$cache" --no-audit --no-fund --save-exact "${packages[@]}"
	echo "${packages[*]}" >"$cache/installed"
fi

cd "$root"
CHROMIUM=$CHROMIUM TEST_BROWSER_DIR=$cache go test -tags browser -count=1 -run '^TestReportInBrowser$' ./cmd/counsel
if [[ ${1-} == --update ]]; then
	pngquant --force --strip --nofs --output docs/report.png 64 "$cache/light.png"
fi
