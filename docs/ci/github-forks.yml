# Save as .github/workflows/qa-orch-forks.yml. A model reviews a fork's pull request
# when a maintainer gives it the label qa-orch.
#
# This workflow has secrets. It is safe only because the fork's commits are read as git
# objects: add no step that checks them out, builds them or runs their tests.
name: qa-orch for forks

on:
  pull_request_target:
    types: [labeled]

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    if: github.event.label.name == 'qa-orch'
    runs-on: ubuntu-latest
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
        with:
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
      - name: Review the commit that was labelled
        env:
          BASE_SHA: ${{ github.event.pull_request.base.sha }}
          HEAD_SHA: ${{ github.event.pull_request.head.sha }}
          MODEL: ${{ vars.QA_ORCH_MODEL }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          PULL: repos/${{ github.repository }}/pulls/${{ github.event.number }}
        run: |
          git -c credential.helper='!gh auth git-credential' fetch --quiet origin "$HEAD_SHA"
          code=0
          qa-orch review --base "$BASE_SHA" --head "$HEAD_SHA" --executor openai --model "$MODEL" \
            --format github --output "$RUNNER_TEMP/payload.json" || code=$?
          if [ -s "$RUNNER_TEMP/payload.json" ]; then
            gh api "$PULL/reviews" --input "$RUNNER_TEMP/payload.json" --silent
          fi
          exit "$code"
