from_conda lint golangci-lint=2.12.2
expose golangci-lint "$QA_ORCH_TOOLS/lint/bin/golangci-lint"
