"""A local project's fits and scores. Each is worked out when it is first asked for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import pandas as pd

from flockstep.local.ledger import Entry
from flockstep.measures.refits import RECENT_DECLINES, gain_in_doubt, is_small, worth_refitting
from flockstep.measures.results import FeatureMeasures
from flockstep.measures.scoring import Scorer
from flockstep.model.design import build_design, encode
from flockstep.model.quick import Reference, fit_design, fit_scores
from flockstep.tables.problem import Problem

RANKED = ("accepted", "held", "declined")
SCORES = ("gain", "mi", "permutation", "shap")
COLUMNS = ("name", "status", "author", *SCORES, "inputs", "readable", "flags", "message")


class Board:
    """The fit and the scores of one accepted set."""

    def __init__(self, problem: Problem, accepted: Sequence[Entry]) -> None:
        self.problem, self.accepted = problem, list(accepted)
        self._columns = [encode(entry.values) for entry in accepted]
        self._measures: dict[Entry, FeatureMeasures] = {}
        self._estimated = set(accepted)  # those whose gain no refit has measured

    @cached_property
    def reference(self) -> Reference:
        return fit_design(self.problem, build_design(len(self.problem.y), self._columns))

    def table(self, entries: Sequence[Entry], *, rescore: bool) -> pd.DataFrame:
        """Accepted features first, then held, then declined, each best first; then the rest.

        A declined feature takes a fit to measure. So unless `rescore` is set, the older ones are
        marked stale, and have only their verdict's gain.
        """
        declined = [entry for entry in entries if entry.status == "declined"]
        stale = set() if rescore else set(declined[:-RECENT_DECLINES]) - set(self._measures)
        ranked = {e: self._measure(e) for e in entries if e.status in RANKED and e not in stale}

        def place(entry: Entry) -> tuple[int, float, str]:
            value = ranked[entry].permutation.value
            return RANKED.index(entry.status), -value, entry.name.casefold()

        rows = [
            *(
                vars(entry) | {key: getattr(ranked[entry], key).value for key in SCORES}
                for entry in sorted(ranked, key=place)
            ),
            *(vars(entry) for entry in entries if entry not in ranked),
        ]
        table = as_frame(rows, COLUMNS).astype(dict.fromkeys(SCORES, float))
        refitted = [entry.id for entry in ranked if entry not in self._estimated]
        return table.assign(
            gain_refitted=table.index.isin(refitted),
            stale=table.index.isin([entry.id for entry in stale]),
        )

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.problem, self._columns)

    def _measure(self, entry: Entry) -> FeatureMeasures:
        if entry.status == "accepted":
            return self._of_accepted[self.accepted.index(entry)]
        if entry not in self._measures:
            columns, scores = encode(entry.values), self.reference.scores
            self._measures[entry] = self._scorer.measure_candidate(columns, scores)
        return self._measures[entry]

    @cached_property
    def _of_accepted(self) -> list[FeatureMeasures]:
        """As in `flockstep leaderboard`, a large table refits only for gains that are in doubt."""
        outputs = self.reference.scores.shape[1]
        in_full = is_small(rows=len(self.problem.y), features=len(self.accepted), outputs=outputs)
        measured = list(self._scorer.measure_accepted(fit=lambda *_: self.reference).features)
        for i in worth_refitting(measured, [entry.baseline for entry in self.accepted]):
            if not (in_full or gain_in_doubt(measured[i], baseline=self.accepted[i].baseline)):
                continue
            self._estimated.discard(self.accepted[i])
            others = build_design(len(self.problem.y), self._columns[:i] + self._columns[i + 1 :])
            without = fit_scores(self.problem, others)
            gain = self._scorer.yardstick.compare(before=without, after=self.reference.scores)
            measured[i] = replace(measured[i], gain=gain)
        return measured


def as_frame(rows: Sequence[dict[str, object]], columns: Sequence[str]) -> pd.DataFrame:
    """By id. Its lists are copies, which the caller may change."""
    cells = [{k: list(v) if isinstance(v, list) else v for k, v in row.items()} for row in rows]
    return pd.DataFrame(cells, columns=["id", *columns]).set_index("id")
