"""The sandbox, which runs untrusted feature code. See docs/confinement.md.

A *fork server* is a process that has already imported the libraries. For each fit it forks a
*child*, which confines itself and then runs the feature. The modules, by where they run:

This process:      pool (starts the server), child (talks to one child), interpreter, paths
The fork server:   server, rehearsal
A confined child:  confine, proof
Between them:      wire, columns, replies
With --unconfined: plain (this process), plain_main (the child)
"""

from flockstep_features.sandbox.errors import ConfinementUnavailable
from flockstep_features.sandbox.pool import warm_up

__all__ = ["ConfinementUnavailable", "warm_up"]
