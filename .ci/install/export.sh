# The real readers of our exports.
from_go reviewdog github.com/reviewdog/reviewdog/cmd/reviewdog@v0.20.3

from_debian chromium chromium fonts-dejavu-core
expose chromium "$(command -v chromium)"
from_npm playwright playwright-core@1.64.1
expose playwright-core "$QA_ORCH_TOOLS/playwright/node_modules/playwright-core"

# go-sarif holds the OASIS schema as its file's only raw string.
sarif_schema() {
  local module
  module=$(go mod download -json "$1" | sed -n 's/.*"Dir": "\(.*\)",/\1/p')
  awk -v RS='`' 'NR == 2' "$module/pkg/report/v210/sarif/schema.go" >"$QA_ORCH_TOOLS/bin/sarif-schema-2.1.0.json"
}
once sarif-schema sarif_schema github.com/owenrumney/go-sarif/v3@v3.3.1
