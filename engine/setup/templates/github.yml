# Make the job "counsel gate" a required check, and put this file and .counsel/
# under CODEOWNERS. Add no filter and no condition: a skipped job counts as passed.
name: counsel

on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # edited: the target may have changed
  merge_group:

permissions:
  contents: read

jobs:
  gate:
    name: counsel gate
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
[[include "variables.yml" . 6]]
    steps:
      - uses: actions/checkout@v5
        with:
          # A pull request needs its merge commit's parents; a queue entry may hold many commits.
          fetch-depth: ${{ github.event_name == 'pull_request' && 2 || 0 }}
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Install counsel
        run: |
[[include "install.sh" . 10]]
          echo "$bin" >> "$GITHUB_PATH"
      - name: Check the gates
        run: |
          counsel gate --head HEAD --format markdown >> "$GITHUB_STEP_SUMMARY" || true
          counsel gate --head HEAD --format github
