# What .ci/release and the tests of the CI recipes need.
from_conda goreleaser goreleaser=2.11.2
expose goreleaser "$QA_ORCH_TOOLS/goreleaser/bin/goreleaser"
from_conda zig zig=0.15.2
expose zig "$QA_ORCH_TOOLS/zig/bin/zig"
from_conda actionlint actionlint=1.7.12 shellcheck jq
expose actionlint "$QA_ORCH_TOOLS/actionlint/bin/actionlint"
expose shellcheck "$QA_ORCH_TOOLS/actionlint/bin/shellcheck"
expose jq "$QA_ORCH_TOOLS/actionlint/bin/jq"
