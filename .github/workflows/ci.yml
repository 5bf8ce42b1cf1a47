name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"] # the oldest, and the newest that every extra has wheels for
        part: [no-clients, clients] # the tests that drive real clients are a job of their own
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Allow the namespaces that bubblewrap and the tests of real clients need
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run "$PART"
        env:
          PART: ${{ matrix.part }}

  other:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
        python: ["3.11", "3.14"]
        include:
          - system: macos-latest
            tests: tests
          # The other tests need a POSIX terminal, signals or file names.
          - system: windows-latest
            tests: tests/code tests/core tests/packaging tests/questions/builtin/test_keys.py
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - run: python -m pip install --constraint constraints.txt --editable '.[dev]'
      - run: python scripts/check_installs.py
      # Without CI, a test that needs Linux or an absent program skips and says why.
      - run: CI=false xargs python -m pytest --numprocesses auto --dist worksteal <<<"$TESTS"
        env:
          TESTS: ${{ matrix.tests }}
