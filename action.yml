name: Verify csa receipts
description: Fails unless every commit of a pull request is exactly what csa-runner checked and approved.

inputs:
  base:
    description: The branch or commit whose csa.toml is trusted. By default the pull request's base branch, as it is now.
    default: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_sha }}
  head:
    description: The last commit to verify. By default the pull request's head.
    default: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
  keys:
    description: More keys to trust, one line of `csa key` each.
    default: ""
  exact:
    description: true refuses commits that were rebased or squashed after their approval.
    default: "false"
  rerun:
    description: true runs the receipts' checks again.
    default: "false"
  sandbox:
    description: false runs them unconfined. Otherwise they need bubblewrap.
    default: "true"

runs:
  using: composite
  steps:
    - name: Build csa
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm run prepare --no-audit --no-fund

    # Values reach the scripts as variables, never as part of their text.
    - name: Fetch the commits and the receipts
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        HEAD: ${{ inputs.head }}
        FORK: ${{ github.event.pull_request.head.repo.full_name != github.repository && github.event.pull_request.head.repo.clone_url || '' }}
      run: |
        if [ -z "$BASE" ] || [ -z "$HEAD" ]; then
          echo "::error::This event has no pull request. Give the action a base and a head."
          exit 2
        fi
        fetch=(git fetch --quiet --no-tags --no-recurse-submodules)
        history=("${fetch[@]}")
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then history+=(--unshallow); fi
        # A tag must not pass for the base branch.
        if ! [[ $BASE =~ ^(refs/.*|[0-9a-f]{40}|[0-9a-f]{64})$ ]]; then BASE=refs/heads/$BASE; fi
        "${history[@]}" origin "+$BASE:refs/csa-verify/base" "+$HEAD:refs/csa-verify/head"
        # Unlike a name, a pattern may match nothing. A partial clone would get each receipt in a request of its own.
        "${fetch[@]}" --no-filter origin '+refs/notes/csa*:refs/notes/csa-fetched*'
        if [ -n "$FORK" ]; then
          "${fetch[@]}" "$FORK" '+refs/notes/csa*:refs/notes/csa-fork*' || echo "::warning::The fork's receipts cannot be fetched."
        fi

    - name: Verify
      shell: bash
      env:
        CSA: ${{ github.action_path }}/bin/csa.js
        TRUSTED: ${{ inputs.keys }}
        EXACT: ${{ inputs.exact }}
        RERUN: ${{ inputs.rerun }}
        SANDBOX: ${{ inputs.sandbox }}
      run: |
        flags=(--summary "$GITHUB_STEP_SUMMARY")
        # switch NAME VALUE WHEN FLAG. A slip such as "yes" must not turn a rule off.
        switch() {
          case $2 in
            [Tt]rue | TRUE) if [ "$3" = true ]; then flags+=("$4"); fi ;;
            [Ff]alse | FALSE) if [ "$3" = false ]; then flags+=("$4"); fi ;;
            *) echo "::error::The input $1 must be true or false." && exit 2 ;;
          esac
        }
        switch exact "$EXACT" true --exact
        switch rerun "$RERUN" true --rerun
        switch sandbox "$SANDBOX" false --no-sandbox
        while read -r key _; do
          if [ -n "$key" ]; then flags+=(--key "$key"); fi
        done <<< "${TRUSTED//$'\r'/}"
        range=$(git rev-parse refs/csa-verify/base)..$(git rev-parse refs/csa-verify/head)
        # Commit subjects and the output of checks must not be read as workflow commands.
        resume=$(node -p 'crypto.randomUUID()')
        echo "::stop-commands::$resume"
        trap 'echo "::$resume::"' EXIT
        node "$CSA" verify --range "$range" "${flags[@]}" 2>&1
