"""How one Flockstep process starts another."""

import sys

# It stops when its input closes, so give it a pipe, and a process group that Ctrl-C won't reach.
# -P: a `flockstep.py` or `platform` folder in the working directory must not be imported.
WORKER = [sys.executable, "-P", "-m", "flockstep_platform", "worker", "--supervised"]
