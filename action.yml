name: qa-orch
description: Runs the tests and keeps their history, reviews the pull request, and keeps its comments and status up to date.

inputs:
  tests:
    description: The test command, such as "go test ./...". To give flags of "qa-orch tests run", start with them and end them with "--".
  executor:
    description: What runs the model, such as openai or anthropic. With none, only the rule checks run.
    default: none
  model:
    description: The model's name.
  api-key:
    description: The provider's key. The tests do not get it.
  args:
    description: Further flags of "qa-orch review".
  fail-on-findings:
    description: Set it to false once the status qa-orch is required. A dismissal then needs no re-run of this job, which you still require for the tests.
    default: "true"
  token:
    description: The token that reads the pull request and posts to it.
    default: ${{ github.token }}
  archive-url:
    description: The address of a release archive for the runner. Without it, qa-orch is built from this action's source, which takes minutes.
  archive-sha256:
    description: That archive's digest.

outputs:
  sarif:
    description: The review as a SARIF file, if there was one.
    value: ${{ steps.review.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Decide what to do
      id: plan
      shell: bash
      env:
        TESTS: ${{ inputs.tests }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
        ISSUE_REQUEST: ${{ github.event.issue.pull_request.url }}
        COMMENT: ${{ github.event.comment.body }}
        COMMENTER: ${{ github.event.comment.author_association }}
      run: |
        tests='' review='' save=''
        # Tests run on no event that could hand secrets to a fork's code.
        case $GITHUB_EVENT_NAME in
          push) tests=${TESTS:+yes} save=${TESTS:+yes} ;;
          merge_group | schedule | workflow_dispatch) tests=${TESTS:+yes} ;;
          pull_request) tests=${TESTS:+yes} review=post ;;
          pull_request_target) review=post ;;
          issue_comment | pull_request_review_comment)
            if [[ -n $ISSUE_REQUEST$HEAD_REPOSITORY && $COMMENT == /qa-orch* && $COMMENTER =~ ^(OWNER|MEMBER|COLLABORATOR)$ ]]; then review=post; fi ;;
        esac
        # These runs get no secrets, and a token that only reads.
        if [[ -n $review && $GITHUB_EVENT_NAME =~ ^pull_request(_review_comment)?$ ]]; then
          if [[ $HEAD_REPOSITORY != "$GITHUB_REPOSITORY" || $GITHUB_ACTOR == 'dependabot[bot]' ]]; then review=checks; fi
        fi
        printf '%s\n' "tests=$tests" "review=$review" "save=$save" "any=$tests$review" >>"$GITHUB_OUTPUT"

    - name: Install qa-orch
      if: steps.plan.outputs.any
      shell: bash
      env:
        URL: ${{ inputs.archive-url }}
        SHA256: ${{ inputs.archive-sha256 }}
      run: |
        mkdir -p "$RUNNER_TEMP/qa-orch/bin" && cd "$RUNNER_TEMP/qa-orch/bin"
        if [[ -n $URL ]]; then
          curl --fail --silent --show-error --location --output archive.tar.gz "$URL"
          echo "$SHA256  archive.tar.gz" | sha256sum --check
          tar -xzf archive.tar.gz qa-orch
        else
          GOTOOLCHAIN=auto go build -C "$GITHUB_ACTION_PATH" -o "$PWD" ./cmd/qa-orch
        fi
        pwd >>"$GITHUB_PATH"

    - name: Restore the test history
      if: steps.plan.outputs.tests
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/qa-orch/history
        key: qa-orch-history-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: qa-orch-history-
    - name: Run the tests
      if: steps.plan.outputs.tests
      shell: bash
      env:
        TESTS: ${{ inputs.tests }}
      run: |
        history=$RUNNER_TEMP/qa-orch/history code=0
        # A team server keeps the history itself, and it is not this job's to prune.
        if [[ -z $QA_ORCHESTRATOR_SERVER && -f $history ]]; then qa-orch tests import "$history"; fi
        if [[ $TESTS != -* ]]; then TESTS="-- $TESTS"; fi
        eval "qa-orch tests run $TESTS" || code=$?
        if [[ -z $QA_ORCHESTRATOR_SERVER ]]; then
          qa-orch tests prune --keep 200
          qa-orch tests export --output "$history"
        fi
        exit "$code"
    - name: Save the test history
      if: ${{ !cancelled() && steps.plan.outputs.save }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/qa-orch/history
        key: qa-orch-history-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Review the pull request
      id: review
      if: ${{ !cancelled() && steps.plan.outputs.review }}
      shell: bash
      env:
        MODE: ${{ steps.plan.outputs.review }}
        NUMBER: ${{ github.event.pull_request.number }}
        EXECUTOR: ${{ inputs.executor }}
        MODEL: ${{ inputs.model }}
        KEY: ${{ inputs.api-key }}
        ARGS: ${{ inputs.args }}
        FAIL: ${{ inputs.fail-on-findings }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        out=$RUNNER_TEMP/qa-orch/review code=0
        rm -f "$out".*
        if [[ $MODE == post ]]; then
          case ${KEY:+$EXECUTOR} in
            openai) export OPENAI_API_KEY=$KEY ;;
            codex) export CODEX_API_KEY=$KEY ;;
            anthropic | claude) export ANTHROPIC_API_KEY=$KEY ;;
          esac
          eval "set -- $ARGS"
          qa-orch review --post --sync-profiles --output "$out.json" --executor "$EXECUTOR" --model "$MODEL" "$@" || code=$?
          if [[ $code == 1 && $FAIL == false ]]; then code=0; fi
        else
          echo "::notice::This run has no secrets, so only the rule checks ran. A maintainer's comment '/qa-orch review' starts a whole review."
          qa-orch review --pr "$NUMBER" --sync-profiles --output "$out.json" --executor none || code=$?
        fi
        if [[ -s $out.json ]]; then
          qa-orch reviews show "$out.json"
          if [[ $MODE != post ]]; then qa-orch reviews show "$out.json" --format github-annotations; fi
          qa-orch reviews show "$out.json" --format markdown >>"$GITHUB_STEP_SUMMARY"
          qa-orch reviews show "$out.json" --output "$out.html"
          qa-orch reviews show "$out.json" --output "$out.sarif"
          echo "sarif=$out.sarif" >>"$GITHUB_OUTPUT"
        fi
        exit "$code"
    - name: Keep the report
      if: ${{ !cancelled() && steps.review.outputs.sarif }}
      uses: actions/upload-artifact@v4
      with:
        name: qa-orch-review
        path: ${{ runner.temp }}/qa-orch/review.*
        overwrite: true
