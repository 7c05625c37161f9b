# The runners that core/testhistory/internal/rerun hands its commands to.
from_conda pytest python=3.12 pytest=8.4
expose pytest "$QA_ORCH_TOOLS/pytest/bin/pytest"
from_npm js-runners jest@30.5.2 jest-junit@17.0.0 vitest@3.2.4 @playwright/test@1.65.2
for runner in jest vitest playwright; do
  expose "$runner" "$QA_ORCH_TOOLS/js-runners/node_modules/.bin/$runner"
done
