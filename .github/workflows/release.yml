name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  draft:
    # Only a Mac can give the macOS archives tree-sitter.
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.8 # Only this one rebuilds validators/module.wasm byte for byte.
          cache: false
      - uses: mamba-org/setup-micromamba@v2
      - name: Build the archives and draft the release
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          source .ci/tools.sh
          source .ci/install/release.sh
          PATH="$QA_ORCH_TOOLS/bin:$PATH" goreleaser release --clean
