name: nightly

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

concurrency: nightly

permissions: {}

jobs:
  night:
    uses: ./.github/workflows/repro-night.yml
    permissions:
      contents: write
      issues: write
      pages: write
      id-token: write
    with:
      harness: .
      gpu-runner: ${{ vars.REPRO_GPU_RUNNER }}
      record: true
      readme: README.md
      publish: true
