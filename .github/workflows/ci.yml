name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v4

      # The environments change seldom, and are large. What is compiled and linted changes with each commit.
      - uses: actions/cache@v4
        with:
          path: ~/.cache/reckon/envs
          key: envs-${{ hashFiles('environment.yml', 'parity/environment.yml') }}
      - uses: actions/cache/restore@v4
        id: results
        with:
          path: &results |
            ~/.cache/reckon/ccache
            ~/.cache/reckon/tidy
          key: results-${{ github.sha }}
          restore-keys: results-

      - run: .ci/run

      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && steps.results.outputs.cache-hit != 'true' }}
        with:
          path: *results
          key: ${{ steps.results.outputs.cache-primary-key }}
