"""The fork server: a fresh interpreter that imports the libraries once and forks on request.

It never sees a table or a feature. A request is four file descriptors, over which the requester
then talks to the child directly. The last is the *lifeline*: closing it kills the child, and the
child's exit code is written to it. When the control socket closes, as it does if the requester
dies, the server exits and so does every child.
"""

import contextlib
import ctypes
import faulthandler
import gc
import os
import select
import signal
import socket
import sys
import warnings
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from flockstep_features.sandbox import wire

PR_SET_PDEATHSIG = 1
SYS_PIDFD_OPEN = 434  # on x86-64 and arm64 alike
libc = ctypes.CDLL(None, use_errno=True)
prctl = libc.prctl


def serve(control: socket.socket, readable: list[str], rehearsal: ModuleType) -> None:
    children: dict[int, tuple[int, int]] = {}  # by pidfd: its pid and its lifeline
    lifelines: dict[int, int] = {}  # pid by lifeline, until the requester closes it
    while True:
        poller = select.poll()
        for descriptor in (control.fileno(), *children, *lifelines):
            poller.register(descriptor, select.POLLIN)
        ready = poller.poll()[0][0]
        if ready in children:
            pid, lifeline = children.pop(ready)
            lifelines.pop(lifeline, None)
            exit_code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            with contextlib.suppress(OSError):
                os.write(lifeline, str(exit_code).encode())
            os.close(lifeline)
            os.close(ready)
        elif ready in lifelines:
            os.kill(lifelines.pop(ready), signal.SIGKILL)
        else:
            message, descriptors, _, _ = socket.recv_fds(control, wire.LONGEST_ORDER, 4)
            if not message:
                return
            if message.startswith(wire.LOAD):
                if module := message.removeprefix(wire.LOAD):
                    import_module(module.decode())
                else:
                    rehearsal.rehearse_libraries()
                gc.freeze()
                control.send(message)
                continue
            channel, printed, trace, lifeline = descriptors
            server = os.getpid()
            if (pid := os.fork()) == 0:
                _be_child(server, channel, printed, trace, readable)
            for descriptor in (channel, printed, trace):
                os.close(descriptor)
            children[_pidfd_open(pid)] = (pid, lifeline)
            lifelines[lifeline] = pid


def _pidfd_open(pid: int) -> int:
    """Make the system call directly, since Python builds such as conda's lack `os.pidfd_open`."""
    if (descriptor := int(libc.syscall(SYS_PIDFD_OPEN, pid, 0))) < 0:
        raise OSError(ctypes.get_errno(), f"pidfd_open: {os.strerror(ctypes.get_errno())}")
    return descriptor


def _be_child(server: int, channel: int, printed: int, trace: int, readable: list[str]) -> NoReturn:
    try:
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() == server:
            _keep_only({1: printed, 2: printed, wire.CHANNEL: channel, wire.TRACE: trace})
            _answer_requests(readable)
    except MemoryError:
        os._exit(wire.OUT_OF_MEMORY)
    except Exception as error:
        print(f"{type(error).__name__}: {error}", flush=True)
    finally:
        os._exit(1)


def _keep_only(descriptors: dict[int, int]) -> None:
    """Renumber these, and close the rest: the control socket, and other children's lifelines."""
    spare = max(*descriptors, *descriptors.values()) + 1
    for offset, source in enumerate(descriptors.values()):
        os.dup2(source, spare + offset)
    for offset, target in enumerate(descriptors):
        os.dup2(spare + offset, target)
    os.closerange(max(descriptors) + 1, os.sysconf("SC_OPEN_MAX"))


def _answer_requests(readable: list[str]) -> None:
    from flockstep_features.sandbox import columns
    from flockstep_features.sandbox.confine import confine

    requests = os.fdopen(wire.CHANNEL, "rb", closefd=False)
    replies = os.fdopen(wire.CHANNEL, "wb", closefd=False)
    gc.enable()
    sys.dont_write_bytecode = True
    limits = wire.read_request(requests)
    faulthandler.enable(wire.TRACE, all_threads=False)
    faulthandler.register(signal.SIGALRM, wire.TRACE, all_threads=False, chain=True)
    confine(readable, limits.memory)
    while True:
        function, arguments = wire.read_request(requests)
        signal.setitimer(signal.ITIMER_REAL, limits.seconds)
        facts, frame = function(*arguments)
        layout, buffers = (None, []) if frame is None else columns.pack_frame(frame)
        signal.setitimer(signal.ITIMER_REAL, 0)
        wire.write_reply(replies, {"facts": facts, "columns": layout}, buffers)


def main() -> None:
    control, preload, *readable = sys.argv[1:]
    gc.disable()  # imports make many objects and little garbage; children turn it on again
    try:
        import_module("flockstep_features.sandbox.confine")
    except RuntimeError:
        sys.exit("libseccomp is not installed. Install the package libseccomp2 or libseccomp.")
    warnings.simplefilter("ignore")
    import_module("flockstep_features.sandbox.columns")
    import_module("flockstep_features.sandbox.proof")
    import_module("flockstep.checks.watch").READABLE[:] = readable
    import_module("flockstep.checks.limits")
    rehearsal = import_module(preload)
    rehearsal.rehearse()
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) in readable]
    gc.freeze()  # or a child's first garbage collection would copy every memory page
    serve(socket.socket(fileno=int(control)), readable, rehearsal)
    os._exit(0)


if __name__ == "__main__":
    main()
