# One night of repros, as a reusable workflow. Each step is a command that also runs outside GitHub.
# `finish` and `publish` have the caller's permissions; the jobs that plan and run repros can only read.
name: repro night

on:
  workflow_call:
    inputs:
      harness:
        description: The address or path from which pip installs repro-harness. The bare name on PyPI is not this project.
        type: string
        required: true
      suite:
        description: A suite of matrix.yaml.
        type: string
        default: nightly
      changed:
        description: Run only the repros that differ from this git revision.
        type: string
        default: ""
      gpu-runner:
        description: The GPU runner's labels, separated by commas. Without them, GPU cells are left out.
        type: string
        default: ""
      record:
        description: Push the results, or open a pull request with them, and open issues. Needs to write contents, pull-requests and issues.
        type: boolean
        default: false
      readme:
        description: A Markdown file whose table of repros is kept up to date.
        type: string
        default: ""
      refresh:
        description: A Markdown file whose table is kept up to date for only the repros that it lists.
        type: string
        default: ""
      publish:
        description: Publish the site on GitHub Pages. Needs to write pages and id-token.
        type: boolean
        default: false
    secrets:
      index-env:
        description: Lines of NAME=VALUE that pip's or uv's settings need for a private index.
        required: false

env:
  HARNESS: ${{ inputs.harness }}

defaults:
  run:
    shell: bash

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      jobs: ${{ steps.plan.outputs.jobs }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: ${{ inputs.changed == '' && 1 || 0 }}
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - id: install
        run: python -m pip install "${HARNESS:?the input harness is empty; set the repository variable REPRO_HARNESS}"
      - id: plan
        env:
          SUITE: ${{ inputs.suite }}
          CHANGED: ${{ inputs.changed }}
          GPU_RUNNER: ${{ inputs.gpu-runner }}
          REPRO_INDEX_ENV: ${{ secrets.index-env }}
        run: repro nightly plan "$RUNNER_TEMP/night" --suite "$SUITE" --changed "$CHANGED" --gpu-runner "$GPU_RUNNER" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v5
        with:
          name: night-plan
          path: ${{ runner.temp }}/night/plan.json
          overwrite: true

  run:
    needs: plan
    if: needs.plan.outputs.jobs != '[]'
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.jobs) }}
    name: shard ${{ matrix.shard }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 350
    permissions:
      contents: read
    env:
      REPRO_CACHE_BUDGET: 10GB
      # A repro's files must have the same bytes on Windows.
      GIT_CONFIG_COUNT: 1
      GIT_CONFIG_KEY_0: core.autocrlf
      GIT_CONFIG_VALUE_0: "false"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - id: install
        run: python -m pip install "$HARNESS"
      - id: sandbox
        if: runner.os == 'Linux' && runner.environment == 'github-hosted'
        run: |
          sudo apt-get update -q && sudo apt-get install -qy bubblewrap
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/download-artifact@v6
        with:
          name: night-plan
          path: ${{ runner.temp }}/night
      - id: run
        timeout-minutes: 330 # leaves time to hand over what is finished
        env:
          SHARD: ${{ matrix.shard }}
          REPRO_INDEX_ENV: ${{ secrets.index-env }}
          ISOLATE: ${{ runner.os == 'Linux' && 'yes' || '' }}
        run: repro nightly run "$RUNNER_TEMP/night" "$SHARD" ${ISOLATE:+"--require-isolation"}
      - if: always()
        uses: actions/upload-artifact@v5
        with:
          name: night-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/night/shard-${{ matrix.shard }}.jsonl
          overwrite: true

  finish:
    needs: [plan, run]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    outputs:
      pages: ${{ steps.pages.outcome }}
      pages-artifact: github-pages-${{ github.run_attempt }} # of the attempt that uploaded it
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: ${{ inputs.record }}
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - id: install
        run: python -m pip install "$HARNESS"
      - continue-on-error: true # what is missing counts as lost
        uses: actions/download-artifact@v6
        with:
          pattern: night-shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/night
      - uses: actions/download-artifact@v6 # last, so that no shard can replace it
        with:
          name: night-plan
          path: ${{ runner.temp }}/night
      - id: finish # the step that turns the night red; the others run all the same
        run: repro nightly finish "$RUNNER_TEMP/night" | tee -a "$GITHUB_STEP_SUMMARY"
      - id: ledger
        if: ${{ !cancelled() }}
        run: repro nightly ledger >> "$GITHUB_OUTPUT"
      - if: ${{ !cancelled() && steps.ledger.outcome == 'success' }} # kept whatever becomes of the push
        uses: actions/upload-artifact@v5
        with:
          name: repro-results
          path: ${{ steps.ledger.outputs.folder }}
          if-no-files-found: ignore
          overwrite: true
      - id: site
        if: ${{ !cancelled() }}
        run: repro report --format html --since HEAD --output "$RUNNER_TEMP/site"
      - id: record
        if: ${{ !cancelled() && inputs.record }}
        env:
          README: ${{ inputs.readme }}
          REFRESH: ${{ inputs.refresh }}
          GITHUB_TOKEN: ${{ github.token }}
          GIT_AUTHOR_NAME: github-actions[bot]
          GIT_AUTHOR_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
        run: |
          export GIT_COMMITTER_NAME="$GIT_AUTHOR_NAME" GIT_COMMITTER_EMAIL="$GIT_AUTHOR_EMAIL"
          repro nightly record ${README:+--readme "$README"} ${REFRESH:+--refresh "$REFRESH"}
      - id: issues
        if: ${{ !cancelled() && inputs.record }}
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: repro nightly issues
      - if: ${{ !cancelled() && steps.site.outcome == 'success' }}
        uses: actions/upload-artifact@v5
        with:
          name: repro-site
          path: ${{ runner.temp }}/site
          overwrite: true
      - id: pages
        if: ${{ !cancelled() && steps.site.outcome == 'success' && inputs.publish }}
        uses: actions/upload-pages-artifact@v4
        with:
          name: github-pages-${{ github.run_attempt }} # a re-run keeps earlier artifacts, and Pages refuses two of a name
          path: ${{ runner.temp }}/site

  publish: # a job of its own, since Pages deploys from an environment
    needs: finish
    if: ${{ !cancelled() && needs.finish.outputs.pages == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
        with:
          artifact_name: ${{ needs.finish.outputs.pages-artifact }}
