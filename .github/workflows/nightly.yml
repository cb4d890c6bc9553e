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
      pull-requests: write # where the branch is protected
      pages: write
      id-token: write
    with:
      harness: .
      gpu-runner: ${{ vars.REPRO_GPU_RUNNER }}
      record: true
      readme: docs/catalogue.md
      refresh: README.md
      publish: ${{ vars.REPRO_PUBLISH == 'true' }} # Pages must be turned on first, or the deployment fails
