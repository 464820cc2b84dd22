"""An unconfined child: a fresh interpreter that answers requests until its input closes.

It uses nothing that macOS or Windows lacks.
"""

import faulthandler
import os
import signal
import sys
import warnings
from importlib import import_module

from flockstep_features.sandbox import paths, wire


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends this one
    # Move the protocol off stdin and stdout, so that the feature's own I/O can't interfere with it.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable(2, all_threads=False)
    warnings.simplefilter("ignore")
    from flockstep_features.sandbox import columns, rehearsal

    import_module("flockstep.checks.watch").READABLE[:] = paths.python_paths()
    rehearsal.rehearse()
    try:
        seconds, uses_libraries = wire.read_request(requests)
        if uses_libraries:
            rehearsal.rehearse_libraries()
        sys.dont_write_bytecode = True
        wire.write_reply(replies, {"facts": {}, "columns": None})
        while True:
            function, arguments = wire.read_request(requests)
            # This timeout also fires inside native code, and after the parent has been killed.
            faulthandler.dump_traceback_later(seconds, file=2, exit=True)
            facts, frame = function(*arguments)
            layout, buffers = (None, []) if frame is None else columns.pack_frame(frame)
            faulthandler.cancel_dump_traceback_later()
            wire.write_reply(replies, {"facts": facts, "columns": layout}, buffers)
    except MemoryError:
        os._exit(wire.OUT_OF_MEMORY)
    except EOFError:
        os._exit(0)


if __name__ == "__main__":
    main()
