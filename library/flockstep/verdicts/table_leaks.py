"""Likely leaks among a table's own columns, which get no verdict."""

from collections.abc import Sequence
from functools import cache

from flockstep.verdicts.accepted import Member
from flockstep.verdicts.honest_columns import Others
from flockstep.verdicts.identities import Identities
from flockstep.verdicts.layout import Layout
from flockstep.verdicts.leaks import Provenance, as_suspect, examine, is_leak
from flockstep.verdicts.refit import scores_of


def leaks_among(
    layout: Layout, identities: Identities, members: Sequence[Member]
) -> dict[str, str]:
    """Why each likely leak looks like one, by its name.

    Suspects are compared with a model of the unsuspected columns, so one leak can't excuse another.
    """
    examined = {m.name: examine(as_suspect(layout, identities, m.profiles)) for m in members}
    rest = [member for member in members if examined[member.name] is None]
    scores = cache(lambda: scores_of(layout.problem, rest)[layout.rows])
    return {
        name: suspicion.reason
        for name, suspicion in examined.items()
        if suspicion and is_leak(suspicion, Provenance.NEW_COLUMNS, Others(rest, scores))
    }
