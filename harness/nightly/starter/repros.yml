name: repros

on:
  schedule:
    - cron: "41 3 * * *"
  workflow_dispatch:

concurrency: repros

permissions: {}

jobs:
  night:
    uses: ./.github/workflows/repro-night.yml
    permissions:
      contents: write
      issues: write
      pull-requests: write # where the branch is protected
      # For `publish: true`, which puts the site on GitHub Pages:
      # pages: write
      # id-token: write
    with:
      harness: HARNESS
      gpu-runner: ${{ vars.REPRO_GPU_RUNNER }}
      record: true
    secrets:
      index-env: ${{ secrets.REPRO_INDEX_ENV }} # for a private index: lines of NAME=VALUE
