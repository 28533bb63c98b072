#!/usr/bin/env bash
# Runs every fuzz target in turn, each for the given time. What one finds is
# written to its package's testdata/fuzz: commit it with the fix.
set -euo pipefail
cd "$(dirname "$0")/../.."

git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=: read -r file match; do
  target=${match#func }
  echo "== $target in $(dirname "$file")"
  go test "./$(dirname "$file")" -run '^$' -fuzz "^$target\$" -fuzztime "${1:-1m}" </dev/null | tail -n 20
done
