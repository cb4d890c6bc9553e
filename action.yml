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
    description: The commit, branch or tag that has the old lock. The default is what the pull request is merged into.
    default: ""
  group:
    description: Only these dependency groups of the lock, separated by spaces. The default is all.
    default: ""
  extra:
    description: Only these extras of the project, separated by spaces. The default is all.
    default: ""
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
        # setup-python's interpreters find their own library only under the hosted runners' tool cache.
        if [ "$RUNNER_OS" = Linux ] && [ "$RUNNER_ENVIRONMENT" != github-hosted ]; then
          export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
          echo "libraries=$LD_LIBRARY_PATH" >> "$GITHUB_OUTPUT"
        fi
        "$PYTHON" -m venv --without-pip "$RUNNER_TEMP/repro-harness"
        "$PYTHON" -m pip --python "$RUNNER_TEMP/repro-harness" install --quiet "$GITHUB_ACTION_PATH"
    - id: base
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        if [ -z "$BASE" ]; then
          : "${PULL_BASE:?outside a pull request, give the input base}"
          # The event's base can be older than the commit that the pull request was merged into.
          read -r first second _ <<< "$(git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p' | xargs)"
          if [ "$second" = "$PULL_HEAD" ]; then
            BASE=$first
          else # the branch itself is checked out, so its changes start where it left the base
            shallow=$(git rev-parse --is-shallow-repository | sed -n 's/true/--unshallow/p')
            git fetch --quiet ${shallow:+"$shallow"} origin "$PULL_BASE" "$PULL_HEAD"
            BASE=$(git merge-base HEAD "$PULL_BASE")
          fi
        fi
        if ! commit=$(git rev-parse --quiet --verify "$BASE^{commit}"); then
          git fetch --quiet --depth=1 origin "$BASE"
          commit=$(git rev-parse "FETCH_HEAD^{commit}")
        fi
        echo "commit=$commit" >> "$GITHUB_OUTPUT"
    - id: review
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LOCK: ${{ inputs.lock }}
        COMMAND: ${{ inputs.command }}
        BASE: ${{ steps.base.outputs.commit }}
        PYTHON_VERSION: ${{ inputs.python }}
        TOOLS: ${{ inputs.with }}
        LOCK_GROUPS: ${{ inputs.group }}
        EXTRAS: ${{ inputs.extra }}
        LIBRARIES: ${{ steps.install.outputs.libraries }}
      run: |
        [ -z "$LIBRARIES" ] || export LD_LIBRARY_PATH=$LIBRARIES
        set -f
        options=()
        for each in $TOOLS; do options+=("--with=$each"); done
        for each in ${LOCK_GROUPS//,/ }; do options+=("--group=$each"); done
        for each in ${EXTRAS//,/ }; do options+=("--extra=$each"); done
        scripts=$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)
        "$RUNNER_TEMP/repro-harness/$scripts/repro" nightly review "$BASE:$LOCK" "$LOCK" "${options[@]}" \
          ${PYTHON_VERSION:+--python "$PYTHON_VERSION"} ${COMMAND:+-- bash -eo pipefail -c "$COMMAND"} |
          tee -a "$GITHUB_STEP_SUMMARY"
