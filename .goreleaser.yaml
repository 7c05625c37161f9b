# tree-sitter needs cgo. zig cross-compiles it for Linux and Windows. For macOS it takes
# Apple's SDK, so those archives have tree-sitter only when they are built on a Mac.
version: 2
project_name: qa-orch

builds:
  - &build
    id: common
    targets: [linux_amd64, darwin_arm64, windows_amd64]
    main: ./cmd/qa-orch
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/qa-orch/qa-orch/cmd/internal/cli.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    env:
      - CGO_ENABLED={{ if or (ne .Os "darwin") (eq .Runtime.Goos "darwin") }}1{{ else }}0{{ end }}
      # musl makes the Linux program static, so that it runs on any distribution.
      - >-
        CC={{ if eq .Os "darwin" }}clang{{ else }}zig cc -target
        {{ if eq .Arch "amd64" }}x86_64{{ else }}aarch64{{ end }}-{{ .Os }}-{{ if eq .Os "linux" }}musl{{ else }}gnu{{ end }}{{ end }}
  - <<: *build
    id: other
    targets: [linux_arm64, darwin_amd64, windows_arm64]
    skip: '{{ isEnvSet "ONE_TARGET_PER_SYSTEM" }}'

archives:
  - name_template: "qa-orch_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [LICENSE, "*.md", docs]

checksum:
  name_template: checksums.txt

release:
  draft: true
