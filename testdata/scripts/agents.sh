#!/usr/bin/env bash
# Runs the tests with build tag `agents`, which drive the real claude, codex and
# gemini programs against a scripted model.
#
#   testdata/scripts/agents.sh [go test flags]     for example: -run Isolation -v
#
# The programs are installed from npm into .cache/agents. Each test binary runs
# in a network namespace that has only loopback, with an empty environment and a
# temporary home, so no account, model or setting of yours is within reach.
# Needs Linux with user namespaces, Node.js 20 or later, unshare and ip.
set -euo pipefail

packages=(
	@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0
	opencode-ai@1.19.5 @modelcontextprotocol/sdk@1.32.3 # clients for the hook and MCP tests
)

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
self=$root/testdata/scripts/agents.sh
cache=$root/.cache/agents
bin=$cache/node_modules/.bin
PATH=$PATH:/usr/sbin:/sbin

# go test calls this script back, inside the namespace, to run each test binary.
if [[ ${1-} == --exec ]]; then
	shift
	ip link set lo up
	home=$(mktemp -d)
	trap 'rm -rf "$home"' EXIT
	env -i HOME="$home" PATH="$bin:$cache/tools:/usr/bin:/bin" COUNSEL_AGENTS_BIN="$bin" \
		GOCACHE="$(go env GOCACHE)" GOMODCACHE="$(go env GOMODCACHE)" CGO_ENABLED="$(go env CGO_ENABLED)" GOPROXY=off "$@"
	exit
fi

fail() {
	echo "agents.sh: $*" >&2
	exit 1
}

for tool in go git node npm unshare ip; do
	command -v "$tool" >/dev/null || fail "$tool is needed and is not on PATH"
done
unshare --map-root-user --net true || fail "cannot make a network namespace; allow unprivileged user namespaces"

if [[ $(cat "$cache/installed" 2>/dev/null) != "${packages[*]}" ]]; then
	mkdir -p "$cache"
	npm install --prefix "$cache" --no-audit --no-fund --save-exact "${packages[@]}"
	echo "${packages[*]}" >"$cache/installed"
fi
for program in claude codex gemini opencode; do
	[[ -x $bin/$program ]] || fail "$program was not installed; remove $cache and try again"
done
mkdir -p "$cache/tools"
ln -sf "$(go env GOROOT)/bin/go" "$(node -p process.execPath)" "$(command -v git)" "$cache/tools/"

# A build tag adds tests and removes none, so the tagged ones are picked by name.
cd "$root"
mapfile -t files < <(grep -rlE --include='*_test.go' '^//go:build (.* )?agents( |$)' advisors cmd 2>/dev/null)
((${#files[@]})) || fail "no test has the build tag"
names=$(sed -nE 's/^func (Test[A-Za-z0-9_]*)\(.*/\1/p' "${files[@]}" | paste -sd'|')
mapfile -t dirs < <(dirname "${files[@]/#/./}" | sort -u)

go test -tags agents -count=1 -timeout 20m -run "^($names)\$" \
	-exec "unshare --map-root-user --net '$self' --exec" "${dirs[@]}" "$@"
