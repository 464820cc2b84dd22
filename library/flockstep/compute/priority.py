"""Lower a worker's priority, so that its fits don't slow the web server on a small machine."""

import ctypes
import os
import platform
import struct
import sys

WORKER_NICENESS = 5
# With a much lower priority, or SCHED_IDLE, a busy machine would never finish a fit.
COMPUTING_NICENESS = 12
# The time slice in nanoseconds. It is only just over the default, because a thread that is kept
# waiting may hold the GIL.
SLICE = 4_000_000
_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}  # Python has no wrapper for this system call


def lower_process() -> None:
    if sys.platform != "win32":
        os.nice(WORKER_NICENESS)
    # A thread that holds the database's lock gives up the GIL at each query, and waits this long.
    sys.setswitchinterval(0.0005)


def lower_thread() -> None:
    """For a thread that only computes. It does nothing outside a lowered process on Linux.

    Since Linux 6.12, a waking thread at once preempts one that has a longer time slice. Without
    that, a request would wait for the next clock tick each time that it queried the database.
    """
    if sys.platform == "linux" and os.nice(0) > 0 and platform.machine() in _SCHED_SETATTR:
        niceness = max(os.nice(0), COMPUTING_NICENESS)
        # struct sched_attr: size, policy, flags, nice, priority, runtime, deadline, period
        wanted = struct.pack("IIQiIQQQ", 48, os.SCHED_OTHER, 0, niceness, 0, SLICE, 0, 0)
        ctypes.CDLL(None).syscall(_SCHED_SETATTR[platform.machine()], 0, wanted, 0)
