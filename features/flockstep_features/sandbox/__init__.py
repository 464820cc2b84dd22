"""Runs untrusted code in a confined child of a warm fork server.

This process:      pool (starts the server), child (talks to one child), interpreter, paths
The fork server:   server, rehearsal
A confined child:  confine, proof
Between them:      wire, columns, replies
With --unconfined: plain (this process), plain_main (the child)
"""

from flockstep_features.sandbox.errors import ConfinementUnavailable
from flockstep_features.sandbox.pool import warm_up

__all__ = ["ConfinementUnavailable", "warm_up"]
