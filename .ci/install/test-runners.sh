# The runners that core/internal/rerun hands its commands to.
from_conda pytest python=3.12 pytest=8.4
expose pytest "$QA_ORCH_TOOLS/pytest/bin/pytest"
from_npm js-runners jest@30.5.2 jest-junit@17.0.0 vitest@3.2.4 @playwright/test@1.65.2
for runner in jest vitest playwright; do
  expose "$runner" "$QA_ORCH_TOOLS/js-runners/node_modules/.bin/$runner"
done

# The runners whose reports and rerun commands have traps of their own.
from_conda pytest-plugins python=3.12 pytest=8.4 pytest-rerunfailures
expose pytest-rerunfailures "$QA_ORCH_TOOLS/pytest-plugins/bin/pytest"
from_npm js-reporters mocha@11.7.5 mocha-junit-reporter@2.2.1 @cucumber/cucumber@12.2.0
for runner in mocha cucumber-js; do
  expose "$runner" "$QA_ORCH_TOOLS/js-reporters/node_modules/.bin/$runner"
done
from_conda cmake cmake
expose cmake "$QA_ORCH_TOOLS/cmake/bin/cmake"
expose ctest "$QA_ORCH_TOOLS/cmake/bin/ctest"
