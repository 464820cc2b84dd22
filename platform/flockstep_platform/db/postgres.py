"""PostgreSQL refuses the NUL character, which SQLite keeps. It is stored as U+FFFD instead.

Text comes from forms, addresses, tables and whatever submitted code prints, so this is done
once, where all of it passes.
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
