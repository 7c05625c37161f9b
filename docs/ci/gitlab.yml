# A template to include. It runs the tests and keeps their history, and reviews each merge request.
# The job's name must differ from qa-orch, which is that of the status that joins its pipeline.
qa-orch-review:
  stage: test
  image: buildpack-deps:stable-scm
  rules:
    - if: $CI_MERGE_REQUEST_IID
      variables: {QA_ORCH_HISTORY: .qa-orch-history-copy, QA_ORCH_HISTORY_POLICY: pull, QA_ORCH_COPY_POLICY: pull}
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0"
    QA_ORCH_HISTORY: .qa-orch-history
    QA_ORCH_HISTORY_POLICY: pull-push
    QA_ORCH_COPY_POLICY: push
  cache:
    - {key: qa-orch-history, paths: [.qa-orch-history], policy: $QA_ORCH_HISTORY_POLICY, when: always}
    # Merge requests read this copy. Any pipeline can overwrite it, so the default branch never unpacks it.
    - {key: qa-orch-history-copy, paths: [.qa-orch-history-copy], policy: $QA_ORCH_COPY_POLICY, when: always, unprotect: true}
  script:
    - |
      own=$(mktemp -d)
      curl --fail --silent --show-error --location --output "$own/archive.tar.gz" "${QA_ORCH_ARCHIVE_URL:?give the address of a release archive}"
      echo "$QA_ORCH_ARCHIVE_SHA256  $own/archive.tar.gz" | sha256sum -c
      tar -xzf "$own/archive.tar.gz" -C "$own" qa-orch
      export PATH="$own:$PATH" QA_ORCHESTRATOR_DATA_DIR="$own/data"
      tests=0 review=0
    - |
      if [ -n "$QA_ORCH_TESTS" ]; then
        # A team server keeps the history itself, and it is not this job's to prune.
        if [ -z "$QA_ORCHESTRATOR_SERVER" ] && [ -f "$QA_ORCH_HISTORY" ]; then qa-orch tests import "$QA_ORCH_HISTORY"; fi
        case $QA_ORCH_TESTS in -*) ;; *) QA_ORCH_TESTS="-- $QA_ORCH_TESTS" ;; esac
        (eval "qa-orch tests run $QA_ORCH_TESTS") || tests=$?
        if [ -z "$QA_ORCHESTRATOR_SERVER" ]; then
          qa-orch tests prune --keep 200
          qa-orch tests export --output .qa-orch-history
          cp .qa-orch-history .qa-orch-history-copy
        fi
      fi
    - |
      if [ -z "$CI_MERGE_REQUEST_IID" ]; then
        # GitLab shows a request's findings only against a report of the default branch, where none is open.
        echo '[]' >code-quality.json
      elif [ "$CI_PROJECT_ID" != "$CI_MERGE_REQUEST_PROJECT_ID" ]; then
        # A fork's own pipeline has no token and no key.
        qa-orch review --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --head "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}" \
          --sync-profiles --executor none --output "$own/review.json" || review=$?
      else
        eval "set -- $QA_ORCH_ARGS"
        qa-orch review --post --sync-profiles --output "$own/review.json" \
          --executor "${QA_ORCH_EXECUTOR:?name one, or none for the rule checks alone}" --model "$QA_ORCH_MODEL" "$@" || review=$?
      fi
      if [ -s "$own/review.json" ]; then
        qa-orch reviews show "$own/review.json"
        qa-orch reviews show "$own/review.json" --format gitlab --output code-quality.json
        qa-orch reviews show "$own/review.json" --output review.html
      fi
      exit "$((review > tests ? review : tests))"
  artifacts:
    when: always
    expose_as: qa-orch report
    paths: [review.html]
    reports:
      codequality: code-quality.json
