# Add to .gitlab-ci.yml. It keeps the test history and reviews each merge request.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

test:
  stage: test
  image: golang:1.26
  script:
    - |
      mkdir -p reports
      code=0
      go test -json ./... >reports/tests.json || code=$? # Your own test command goes here.
      echo "$code" >exit-code
      exit "$code"
  artifacts:
    when: always
    paths: [reports, exit-code]

qa-orch:
  stage: test
  needs: [test]
  image: buildpack-deps:stable-scm
  rules:
    - if: $CI_MERGE_REQUEST_IID
      when: always
      variables: {HISTORY_POLICY: pull}
    - when: always
  variables:
    GIT_DEPTH: "0"
    HISTORY_POLICY: pull-push
    QA_ORCHESTRATOR_DATA_DIR: $CI_PROJECT_DIR/.qa-orch-data
  cache:
    # The default branch writes the history, and merge requests read it.
    - key: qa-orch-history
      paths: [.qa-orch-history]
      policy: $HISTORY_POLICY
      unprotect: true
      when: always
    # Each branch keeps its own runs and checkpoints.
    - key: qa-orch-$CI_COMMIT_REF_SLUG
      paths: [.qa-orch-data]
      when: always
  script:
    - |
      bin=$(mktemp -d)
      curl --fail --silent --show-error --location --output "$bin/archive.tar.gz" "$QA_ORCH_ARCHIVE_URL"
      echo "$QA_ORCH_ARCHIVE_SHA256  $bin/archive.tar.gz" | sha256sum --check
      tar -xzf "$bin/archive.tar.gz" -C "$bin" qa-orch
      export PATH="$bin:$PATH" QA_ORCHESTRATOR_CACHE_DIR="$bin/compiled"
    - |
      if [ -f .qa-orch-history ]; then qa-orch tests import .qa-orch-history; fi
      qa-orch tests import --commit "$CI_COMMIT_SHA" --exit-code "$(cat exit-code)" reports
      qa-orch tests export --output .qa-orch-history
    - |
      if [ -z "$CI_MERGE_REQUEST_IID" ]; then exit 0; fi
      code=0
      qa-orch review --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --head "$CI_COMMIT_SHA" --output "$bin/review.json" \
        ${OPENAI_API_KEY:+--executor openai --model "$QA_ORCH_MODEL"} || code=$?
      if [ ! -s "$bin/review.json" ]; then exit "$code"; fi
      qa-orch reviews show last
      qa-orch reviews show last --format gitlab >code-quality.json
      qa-orch reviews show last --format html >review.html
      exit "$code"
  artifacts:
    when: always
    expose_as: qa-orch report
    paths: [review.html]
    reports:
      codequality: code-quality.json
