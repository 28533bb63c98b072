#!/usr/bin/env bash
# Lints all code, tests too. golangci-lint is installed under .cache: from
# conda-forge where micromamba is at hand, which is quick, or else from source.
set -euo pipefail
cd "$(dirname "$0")/../.."

tools=$PWD/.cache/lint
if [ ! -x "$tools/bin/golangci-lint" ]; then
  if ! { command -v micromamba >/dev/null && micromamba create -q -y -p "$tools" -c conda-forge golangci-lint=2.12.2; }; then
    GOBIN=$tools/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
  fi
fi
exec "$tools/bin/golangci-lint" run --allow-serial-runners ./...
