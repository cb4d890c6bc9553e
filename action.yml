name: repro-harness
description: On a dependency update, say which known bugs it fixes or brings, and which package breaks your command.

inputs:
  lock:
    description: Pinned requirements, uv.lock, poetry.lock or pylock.toml.
    default: uv.lock
  command:
    description: A bash command that passes before the update, such as "pytest -x". Without it, nothing is run.
    default: ""
  base:
    description: The commit that has the old lock. It is fetched if the checkout lacks it.
    default: ${{ github.event.pull_request.base.sha }}
  python:
    description: The Python for the command, such as "3.12". The default is the lock's.
    default: ""
  with:
    description: Tools that the command needs and the lock lacks, separated by spaces.
    default: ""
  working-directory:
    description: Where the project is.
    default: .

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false # the job's own Python stays as it is
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv --without-pip "$RUNNER_TEMP/repro-harness"
        "$PYTHON" -m pip --python "$RUNNER_TEMP/repro-harness" install --quiet "$GITHUB_ACTION_PATH"
    - id: review
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LOCK: ${{ inputs.lock }}
        COMMAND: ${{ inputs.command }}
        BASE: ${{ inputs.base }}
        PYTHON_VERSION: ${{ inputs.python }}
        TOOLS: ${{ inputs.with }}
      run: |
        git cat-file -e "${BASE:?outside a pull request, give the input base}^{commit}" 2>/dev/null ||
          git fetch --quiet --depth=1 origin "$BASE"
        read -ra tools <<< "$TOOLS"
        scripts=$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)
        "$RUNNER_TEMP/repro-harness/$scripts/repro" nightly review "$BASE:$LOCK" "$LOCK" "${tools[@]/#/--with=}" \
          ${PYTHON_VERSION:+--python "$PYTHON_VERSION"} ${COMMAND:+-- bash -eo pipefail -c "$COMMAND"} |
          tee -a "$GITHUB_STEP_SUMMARY"
