"""Messages between this process and a confined child.

Requests are pickled, since the child can trust its parent. Replies are never pickled: each is two
sizes, then a JSON header, then raw Arrow buffers.
"""

import json
import pickle
import struct
from collections.abc import Sequence
from typing import IO, Any

REPLY_SIZES = struct.Struct("<QQ")
MAX_JSON_BYTES = 2**20
OUT_OF_MEMORY = 112  # the exit code of a child that has too little memory to reply

# Commands to the fork server
FORK = b"f"
LOAD = b"l"  # followed by a module's name, or by nothing for all libraries; echoed when done
LONGEST_ORDER = 200

# The child's descriptors. What it prints goes to 1 and 2.
CHANNEL = 3
TRACE = 4  # the traceback, if it crashes or times out


def pack_request(request: object) -> bytes:
    return pickle.dumps(request, protocol=pickle.HIGHEST_PROTOCOL)


def read_request(stream: IO[bytes]) -> Any:
    """For the child's use only."""
    return pickle.load(stream)


def write_reply(stream: IO[bytes], header: dict[str, Any], buffers: Sequence[Any] = ()) -> None:
    text = json.dumps(header).encode()
    stream.write(REPLY_SIZES.pack(len(text), sum(len(buffer) for buffer in buffers)) + text)
    stream.writelines(buffers)
    stream.flush()
