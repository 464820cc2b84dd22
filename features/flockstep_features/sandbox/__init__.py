"""Runs untrusted code in a confined child of a warm fork server.

This process:      pool (starts the server), child (talks to one child), paths
The fork server:   server
A confined child:  confine, watch, proof
Between them:      wire, columns, limits
"""

from flockstep_features.sandbox.errors import ConfinementUnavailable
from flockstep_features.sandbox.pool import warm_up

__all__ = ["ConfinementUnavailable", "warm_up"]
