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
      # For `publish: true`, which puts the site on GitHub Pages:
      # pages: write
      # id-token: write
    with:
      harness: HARNESS
      gpu-runner: ${{ vars.REPRO_GPU_RUNNER }}
      record: true
