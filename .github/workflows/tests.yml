name: tests

on:
  pull_request:
  push:
    branches: [main]

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update -q && sudo apt-get install -qy bubblewrap
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - run: python -m pip install --upgrade pip
      - run: python -m pip install --editable . --group lint
      - if: runner.os == 'Linux'
        run: ruff format --check . && ruff check . && mypy
      - run: pytest -n auto

  changed-repros:
    if: github.event_name == 'pull_request'
    uses: ./.github/workflows/repro-night.yml
    with:
      harness: .
      changed: HEAD^ # the base, since a pull request is checked out as a merge
