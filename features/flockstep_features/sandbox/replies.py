"""Decode a child's reply, or explain why it ended without one. Nothing it sends is trusted."""

import json
import re
import signal

from flockstep.checks.limits import MAX_COLUMNS, MAX_PRINTED_BYTES, Limits, size_text
from flockstep.checks.runners import Reply, garbled, out_of_memory
from flockstep.errors import FeatureError
from flockstep_features.sandbox import wire

GRACE_SECONDS = 2  # lets the child's own timeout fire first, since it can report the line


def sizes_in(start: bytes | bytearray, limits: Limits) -> tuple[int, int]:
    """The sizes of a reply's header and body."""
    header_size, body_size = wire.REPLY_SIZES.unpack(start)
    if header_size > wire.MAX_JSON_BYTES:
        raise garbled()
    if body_size > limits.output:
        raise FeatureError(
            f"The output takes {size_text(body_size)}; the limit is {size_text(limits.output)}.",
            "Return fewer columns, or shorter text.",
        )
    return header_size, body_size


def decode(header: bytearray, body: bytearray, rows: int) -> Reply:
    try:
        message = json.loads(header)
        facts, layout = dict(message["facts"]), message["columns"]
        if layout is None:
            return Reply(facts, None)
        if not 0 < len(layout) <= MAX_COLUMNS:
            raise garbled()
        from flockstep_features.sandbox.columns import unpack_frame  # start-up needs no pandas

        return Reply(facts, unpack_frame(layout, body, rows))
    except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError):
        raise garbled() from None


def printed_text(shown: bytes | bytearray, size: int) -> str:
    text, left_out = shown.decode(errors="replace"), size - len(shown)
    return f"{text}\n… and {left_out:,} more bytes" if left_out else text


def check_printed(size: int) -> None:
    if size > MAX_PRINTED_BYTES:
        raise FeatureError(
            f"The feature prints more than {size_text(MAX_PRINTED_BYTES)}.",
            "Print less, such as only the first few rows.",
        )


def line_in(trace: bytes) -> int | None:
    """The feature's innermost line, in a traceback that `faulthandler` wrote."""
    place = re.search(rb'"<feature>", line (\d{1,7})', trace)
    return int(place[1]) if place else None


def too_slow(limits: Limits, line: int | None = None) -> FeatureError:
    return FeatureError(
        f"The feature was still running at the time limit of {limits.seconds:g} seconds.",
        "Look for a loop that never ends, or work on whole columns rather than row by row.",
        line,
    )


def ended(exit_code: int, line: int | None) -> FeatureError:
    if exit_code == wire.OUT_OF_MEMORY:
        return out_of_memory()
    if exit_code >= 0:
        return FeatureError(
            f"The feature ended its own process, with exit code {exit_code}.",
            "Return values rather than exiting.",
            line,
        )
    return FeatureError(
        f"The feature crashed the interpreter ({signal.strsignal(-exit_code)}).",
        "Look for native code that is misused, or for a step that takes too much memory.",
        line,
    )
