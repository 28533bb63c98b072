#!/bin/sh
# Runs `counsel gate` on each branch that is being pushed. Written by `counsel init`.
counsel=$(command -v counsel || echo [[word .]])
status=0
while read -r _ commit ref _; do
  case "$ref $commit" in
    refs/heads/*" "*[!0]*) "$counsel" gate --head "$commit" </dev/null || status=1 ;;
  esac
done
exit "$status"
