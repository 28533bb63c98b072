#!/usr/bin/env bash
# A tour of counsel in a scratch repository, with a scratch home. It needs no key
# and no network, and fails if a command exits other than it should.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for name in $(compgen -e | grep -E '^(COUNSEL|GIT|GITHUB|GITLAB|CI|XDG)(_|$)' || true); do unset "$name"; done
export HOME=$work/home COUNSEL_ACTOR=demo GIT_CONFIG_NOSYSTEM=1
mkdir -p "$HOME" "$work/shop/store"
git config --global user.name demo
git config --global user.email demo@example.com
cd "$work/shop"

say() { printf '\n\n### %s\n' "$*"; }

# run STATUS COMMAND... shows a command, runs it, and checks its exit status.
run() {
  local want=$1 status=0 word
  shift
  printf '\n$'
  for word; do case $word in *[\ \?]*) printf " '%s'" "$word" ;; *) printf ' %s' "$word" ;; esac; done
  printf '\n'
  "$@" 2>&1 || status=$?
  echo "(exit $status)"
  [ "$status" = "$want" ] || { echo "demo: expected exit $want" >&2; exit 1; }
}

# latest prints the id of the last consult that was dispatched.
latest() { counsel task list --tag advisor-consult --limit 1 | awk 'NR == 2 { print $1 }'; }

reply() { printf '%s\n' "$@" >"$work/reply.md"; }

git init -q -b main
printf 'package store\n\nfunc ParseOrderID(s string) string { return s }\n' >store/order.go
echo 'Retry a failed payment every second until it succeeds.' >plan.md
git add -A && git commit -q -m 'Start the shop'

say 'One option is no trade-off, so the request is rejected'
run 4 counsel consult --trigger tradeoff --option 'retry in place' --question 'Is this fine?'

say 'The scout needs no model: this is a real search, and it finds another spelling'
run 0 counsel consult --trigger symbol-not-found --symbol parse_order_id --misses 2 --question 'Where is it defined?'

say 'Round 1. No backend is set, so the consult waits in the inbox. THE ANSWERS FROM HERE ON ARE SCRIPTED'
run 5 counsel consult --trigger tradeoff --artifact plan.md --option 'retry in place' --option 'use a queue' --question 'Which is safer?'
id=$(latest)
reply 'VERDICT: BLOCK' '- [HIGH] Retrying a payment without an idempotency key can charge twice.' 'NEXT: Use a queue, and one key for each order.'
run 3 counsel answer "$id" --round 1 --file ../reply.md

say 'Round 2. The executor disputes the verdict'
run 5 counsel rebut "$id" --reason 'The provider drops duplicates' --evidence 'It keys charges by order id for 24 hours'
reply 'VERDICT: BLOCK' '- [MEDIUM] A retry that never ends outlives those 24 hours.' 'NEXT: Bound the retries.'
run 3 counsel answer "$id" --round 2 --file ../reply.md

say 'Round 3. A revised plan goes to a panel, and never to the same advisor again'
echo 'Retry a failed payment with backoff, for one hour at most.' >plan.md
run 5 counsel consult --trigger tradeoff --artifact plan.md --option 'retry in place' --option 'use a queue' --question 'Which is safer?'
reply 'VERDICT: LGTM' 'NEXT: Go ahead.'
run 5 counsel answer "$id" --as inbox-1 --file ../reply.md --trusted
reply 'VERDICT: PROCEED-WITH-FIXES' '- [LOW] Say what happens after the hour.' 'NEXT: Add that to the plan.'
run 5 counsel answer "$id" --as inbox-2 --file ../reply.md --trusted
reply 'VERDICT: LGTM' 'NEXT: Go ahead.'
run 0 counsel answer "$id" --as inbox-3 --file ../reply.md --trusted

say 'A migration shuts the dba gate'
run 0 counsel init
git add -A && git commit -q -m 'Add counsel'
git checkout -q -b orders-index
mkdir -p db/migrations
echo 'CREATE INDEX CONCURRENTLY orders_by_day ON orders (day);' >db/migrations/002_index.sql
run 3 counsel gate

say 'An LGTM (scripted again) writes a signed sign-off, which opens it'
run 5 counsel consult --trigger schema
reply 'VERDICT: LGTM' 'NEXT: Merge it.'
run 0 counsel answer "$(latest)" --file ../reply.md --trusted
git add -A && git commit -q -m 'Index orders by day'
run 0 counsel gate

say 'Any edit to a gated file makes the sign-off stale'
echo 'DROP TABLE refunds;' >>db/migrations/002_index.sql
run 3 counsel gate

say 'All of it is on record'
run 0 counsel task list
run 0 counsel log "$id"
run 0 counsel verify
