"""On a small machine a fit takes every core, so a worker gives way to the server and its votes."""

import ctypes
import os
import platform
import struct
import sys

WORKER_NICENESS = 5
COMPUTING_NICENESS = 12  # much lower, or SCHED_IDLE, and a busy machine would never finish a fit
SLICE = 4_000_000  # nanoseconds: just over the usual. The thread that it displaces may hold the GIL
_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}  # Python has no wrapper for this system call


def lower_process() -> None:
    if sys.platform != "win32":
        os.nice(WORKER_NICENESS)
    # A thread that holds the database's lock gives up the GIL at each query, and waits this long.
    sys.setswitchinterval(0.0005)


def lower_thread() -> None:
    """For a thread that only computes. It does nothing outside a lowered process on Linux.

    Since Linux 6.12, a thread that wakes takes the core at once from one with a longer slice.
    Otherwise a vote would wait for the next clock tick each time that it touched the database.
    """
    if sys.platform == "linux" and os.nice(0) > 0 and platform.machine() in _SCHED_SETATTR:
        niceness = max(os.nice(0), COMPUTING_NICENESS)
        # struct sched_attr: size, policy, flags, nice, priority, runtime, deadline, period
        wanted = struct.pack("IIQiIQQQ", 48, os.SCHED_OTHER, 0, niceness, 0, SLICE, 0, 0)
        ctypes.CDLL(None).syscall(_SCHED_SETATTR[platform.machine()], 0, wanted, 0)
