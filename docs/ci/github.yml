# Save as .github/workflows/qa-orch.yml. It keeps the test history and reviews each pull request.
# A pull request from a fork gets no secrets here, so its review is of rule checks only.
name: qa-orch

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  HEAD_SHA: ${{ github.event.pull_request.head.sha || github.sha }}

jobs:
  # The only job that runs the repository's code. It has no secrets.
  test:
    runs-on: ubuntu-latest
    outputs:
      exit-code: ${{ steps.tests.outputs.exit-code }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ env.HEAD_SHA }}
          persist-credentials: false
      - name: Run the tests
        id: tests
        run: |
          mkdir -p reports
          code=0
          go test -json ./... >reports/tests.json || code=$? # Your own test command goes here.
          echo "exit-code=$code" >>"$GITHUB_OUTPUT"
          exit "$code"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: test-reports
          path: reports

  review:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ env.HEAD_SHA }}
          fetch-depth: 0
          persist-credentials: false
      - name: Install qa-orch
        env:
          URL: ${{ vars.QA_ORCH_ARCHIVE_URL }}
          SHA256: ${{ vars.QA_ORCH_ARCHIVE_SHA256 }}
        run: |
          mkdir -p "$RUNNER_TEMP/bin" && cd "$RUNNER_TEMP/bin"
          curl --fail --silent --show-error --location --output archive.tar.gz "$URL"
          echo "$SHA256  archive.tar.gz" | sha256sum --check
          tar -xzf archive.tar.gz qa-orch
          pwd >>"$GITHUB_PATH"
          echo "QA_ORCHESTRATOR_CACHE_DIR=$RUNNER_TEMP/compiled" >>"$GITHUB_ENV"

      - uses: actions/download-artifact@v4
        with:
          name: test-reports
          path: ${{ runner.temp }}/reports
      - name: Restore the main branch's test history
        uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/history
          key: qa-orch-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: qa-orch-history-
      - name: Restore this pull request's runs and checkpoints
        if: github.event_name == 'pull_request'
        uses: actions/cache/restore@v4
        with:
          path: ~/.qa-orchestrator
          key: qa-orch-pr-${{ github.event.number }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: qa-orch-pr-${{ github.event.number }}-
      - name: Record the test run
        env:
          EXIT_CODE: ${{ needs.test.outputs.exit-code }}
        run: |
          if [ -f "$RUNNER_TEMP/history" ]; then qa-orch tests import "$RUNNER_TEMP/history"; fi
          qa-orch tests import --commit "$HEAD_SHA" --exit-code "$EXIT_CODE" "$RUNNER_TEMP/reports"
          qa-orch tests export --output "$RUNNER_TEMP/history"
      - name: Save the main branch's test history
        if: github.event_name == 'push'
        uses: actions/cache/save@v4
        with:
          path: ${{ runner.temp }}/history
          key: qa-orch-history-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Review the change
        id: review
        if: github.event_name == 'pull_request'
        env:
          BASE_SHA: ${{ github.event.pull_request.base.sha }}
          MODEL: ${{ vars.QA_ORCH_MODEL }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          code=0
          qa-orch review --base "$BASE_SHA" --head "$HEAD_SHA" --output "$RUNNER_TEMP/review.json" \
            ${OPENAI_API_KEY:+--executor openai --model "$MODEL"} || code=$?
          if [ ! -s "$RUNNER_TEMP/review.json" ]; then exit "$code"; fi
          qa-orch reviews show last
          qa-orch reviews show last --format github-annotations
          qa-orch reviews show last --format markdown >>"$GITHUB_STEP_SUMMARY"
          qa-orch reviews show last --format html >"$RUNNER_TEMP/review.html"
          qa-orch reviews show last --format github >"$RUNNER_TEMP/payload.json"
          echo "exported=true" >>"$GITHUB_OUTPUT"
          exit "$code"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.review.outputs.exported }}
        with:
          name: review
          path: ${{ runner.temp }}/review.*
      - name: Save this pull request's runs and checkpoints
        if: ${{ !cancelled() && steps.review.outputs.exported }}
        uses: actions/cache/save@v4
        with:
          path: ~/.qa-orchestrator
          key: qa-orch-pr-${{ github.event.number }}-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Post the review, without the comments that are already there
        if: ${{ !cancelled() && steps.review.outputs.exported && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL: repos/${{ github.repository }}/pulls/${{ github.event.number }}
        run: |
          cd "$RUNNER_TEMP"
          gh api --paginate "$PULL/comments" --jq '.[] | select(.user.type == "Bot") | .body' >posted.txt
          jq --rawfile posted posted.txt \
            '.comments |= map(select([.body | scan("[0-9a-f]{64}")][-1] | inside($posted) | not))' payload.json >new.json
          gh api "$PULL/reviews" --input new.json --silent
