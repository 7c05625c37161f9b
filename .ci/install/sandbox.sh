# The sandbox in which proofs run.
from_conda bubblewrap bubblewrap=0.11.1
expose bwrap "$QA_ORCH_TOOLS/bubblewrap/bin/bwrap"
