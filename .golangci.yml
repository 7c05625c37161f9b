version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports between the top-level folders point one way:
    # cmd -> mcp, executor -> core -> evidence, wasm, validators -> sdk.
    depguard:
      rules:
        sdk:
          files: ["${base-path}/sdk/**", "!$test"]
          allow: [$gostd, github.com/qa-orch/qa-orch/sdk]
        validators:
          files: ["${base-path}/validators/**", "!$test"]
          allow: [$gostd, github.com/qa-orch/qa-orch/sdk, github.com/qa-orch/qa-orch/validators]
        wasm:
          files: ["${base-path}/wasm/**", "!$test"]
          list-mode: lax
          allow: [github.com/qa-orch/qa-orch/sdk, github.com/qa-orch/qa-orch/wasm]
          deny: [{pkg: github.com/qa-orch/qa-orch, desc: wasm may import only sdk}]
        evidence:
          files: ["${base-path}/evidence/**", "!$test"]
          list-mode: lax
          allow: [github.com/qa-orch/qa-orch/sdk, github.com/qa-orch/qa-orch/evidence]
          deny: [{pkg: github.com/qa-orch/qa-orch, desc: evidence may import only sdk}]
        core:
          files: ["${base-path}/core/**", "!$test"]
          deny:
            - {pkg: github.com/qa-orch/qa-orch/mcp, desc: mcp calls core}
            - {pkg: github.com/qa-orch/qa-orch/executor, desc: executor calls core}
        mcp:
          files: ["${base-path}/mcp/**", "!$test"]
          deny: [{pkg: github.com/qa-orch/qa-orch/executor, desc: mcp and executor stand side by side}]
        executor:
          files: ["${base-path}/executor/**", "!$test"]
          deny: [{pkg: github.com/qa-orch/qa-orch/mcp, desc: mcp and executor stand side by side}]
        badger:
          files: ["!${base-path}/core/store/badger/**"]
          deny: [{pkg: github.com/dgraph-io/badger, desc: only core/store/badger opens Badger}]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [gocognit, unparam]}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/qa-orch/qa-orch]
