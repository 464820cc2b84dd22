"""The command with which one Flockstep process starts a worker."""

import sys

# The worker stops when its standard input closes, so give it a pipe, and its own process group so
# that Ctrl-C doesn't reach it. -P keeps Python from importing a `flockstep.py` or a `platform`
# folder from the working directory.
WORKER = [sys.executable, "-P", "-m", "flockstep_platform", "worker", "--supervised"]
