# The yardstick for masking: what it finds in a file must be masked.
from_go gitleaks github.com/zricethezav/gitleaks/v8@v8.30.1
