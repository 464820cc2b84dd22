"""Store the NUL character as U+FFFD on PostgreSQL, which refuses NUL in text.

NUL can come from forms, URLs, tables or a feature's printed output, so it is replaced in the
database driver, which all of them pass through.
"""

import re
from typing import Any

from psycopg import Connection
from psycopg.abc import Buffer
from psycopg.types.json import Jsonb, JsonbDumper
from psycopg.types.string import StrDumperUnknown

# Escaped backslashes are matched too, so that the text `\\u0000` is left alone.
_ESCAPE = re.compile(rb"\\(?:\\|u0000)")


class _Text(StrDumperUnknown):
    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace("\0", "\ufffd"))


class _Json(JsonbDumper):
    def dump(self, obj: Any) -> Buffer | None:
        dumped = bytes(super().dump(obj) or b"")
        return _ESCAPE.sub(lambda escape: escape[0].replace(b"0000", b"fffd"), dumped)


def tolerate_nul(connection: Connection[Any]) -> None:
    connection.adapters.register_dumper(str, _Text)
    connection.adapters.register_dumper(Jsonb, _Json)
