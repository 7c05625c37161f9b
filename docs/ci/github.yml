on: {push: {branches: [main]}, pull_request: {}, issue_comment: {types: created}, pull_request_review_comment: {types: created}}
permissions: {contents: read, pull-requests: write, statuses: write}
jobs:
  review:
    if: ${{ !github.event.comment || startsWith(github.event.comment.body, '/qa-orch') }}
    runs-on: ubuntu-latest
    steps:
      - {uses: actions/checkout@v5, with: {fetch-depth: 0, persist-credentials: false}}
      - if: github.event_name == 'pull_request' # A proof needs a sandbox and your dependencies.
        run: sudo apt-get update && sudo apt-get install -y bubblewrap && sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 && go mod download
      - uses: YOUR-ORG/qa-orch@COMMIT # Your own copy: this step gets the token and the key.
        with: {tests: go test ./..., executor: openai, model: "${{ vars.MODEL }}", api-key: "${{ secrets.OPENAI_API_KEY }}", args: "${{ !github.event.comment && '--prove' || '' }}"}
