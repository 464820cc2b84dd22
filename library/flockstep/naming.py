"""Find a feature by the name or id that a user typed."""

import difflib
from collections.abc import Mapping

from flockstep.errors import InputError
from flockstep.tables.wording import quote, some


def find_feature(typed: str, names: Mapping[int, str]) -> int:
    """The id of the feature that has this name or id, among `names` by id.

    `id=7` always means the feature with that id, even if another one is named "7".
    """
    found = [pk for pk, name in names.items() if typed in (name, str(pk), f"id={pk}")]
    if len(found) > 1:
        choices = " or ".join(f"id={pk}" for pk in sorted(found))
        raise InputError(f"{quote(typed)} could mean more than one feature. Write {choices}.")
    if not found:
        nearest = difflib.get_close_matches(typed, list(names.values()), 1)
        hint = f" Did you mean {some(nearest)}?" if nearest else ""
        raise InputError(f"There is no feature {quote(typed)}.{hint}")
    return found[0]
