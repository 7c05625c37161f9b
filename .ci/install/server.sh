# What `qa-orch serve` is tested against, beside Gitea and Chromium.
from_debian pg_ctlcluster postgresql
for program in initdb postgres psql; do
  expose "$program" "$(printf '%s\n' /usr/lib/postgresql/*/bin/"$program" | sort -V | tail -1)"
done

from_conda node22 nodejs=22
expose node22 "$QA_ORCH_TOOLS/node22/bin/node"
from_npm mcp-conformance @modelcontextprotocol/conformance@0.1.16
expose mcp-conformance "$QA_ORCH_TOOLS/mcp-conformance/node_modules/.bin/conformance"

# The yardstick for the time from a report to a page.
from_npm allure allure@3.18.0
expose allure "$QA_ORCH_TOOLS/allure/node_modules/.bin/allure"
