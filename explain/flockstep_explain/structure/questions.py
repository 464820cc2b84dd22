"""A view with its options (a `Question`), and its stored result, which a job computes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.http import QueryDict

from flockstep.errors import InputError
from flockstep.tables.wording import quote
from flockstep_explain.structure.job_kinds import RELATE
from flockstep_explain.structure.models import Data, Result, View
from flockstep_explain.structure.variables import Variable, variables_of
from flockstep_explain.waiting import job_to_wait_for
from flockstep_features.models import Feature
from flockstep_platform.models import Column, Job, Project, User

METHODS = ("spearman", "pearson")
CLUSTER_COUNTS = range(2, 13)
MAX_VARIABLES = 100
OVER_VARIABLES = (View.COMPONENTS, View.CLUSTERS, View.GROUPS)
TITLES = {
    View.CORRELATION: "Correlating the features",
    View.IMPORTANCE: "Reading the model's splits",
    View.ELIMINATION: "Eliminating features",
    View.COMPONENTS: "Finding components",
    View.CLUSTERS: "Finding clusters",
    View.GROUPS: "Finding groups",
}


@dataclass(frozen=True)
class Question:
    project: Project
    view: View
    method: str = ""
    k: int = 0  # 0: let the data choose
    variables: tuple[Variable, ...] = ()
    offered: tuple[Variable, ...] = ()

    @property
    def options(self) -> dict[str, Any]:
        return {"method": self.method, "k": self.k, "keys": [v.key for v in self.variables]}

    @property
    def key(self) -> str:
        return _digest(self.view.value, self.options)

    @property
    def stamp(self) -> str:
        values = [variable.source.values_key for variable in self.variables]
        return _digest(self.key, self.project.splits_file, values or self.project.revision)

    @property
    def obstacle(self) -> str:
        """Why the view can't be computed. Empty if it can."""
        if self.view not in OVER_VARIABLES:
            accepted = Feature.objects.filter(project=self.project).accepted()
            return "" if accepted.exists() else "No feature is accepted yet."
        if len(self.variables) >= 2:
            return ""
        if self.view == View.GROUPS:
            return "Mind the Gap needs two or more yes-or-no columns, such as a crowd's answers."
        return "This needs two or more columns of numbers, or of yes and no."


@dataclass(frozen=True)
class Answer:
    data: Data | None  # out of date if there is also a `job`
    job: Job | None


def question_in(query: QueryDict, project: Project, view: View) -> Question:
    method, k = query.get("method", ""), whole_number(query.get("k", ""))
    return pose(project, view, method=method, k=k, keys=query.getlist("use"))


def whole_number(text: str) -> int:
    """Parse a whole number. An empty text is 0."""
    if text and not (text.isdecimal() and len(text) < 18):
        raise InputError(f"{quote(text)} is not a whole number.")
    return int(text or 0)


def pose(
    project: Project, view: View, *, method: str = "", k: int = 0, keys: Sequence[str] = ()
) -> Question:
    """Check the options, fill in the defaults, and drop those that the view doesn't take."""
    if view == View.CORRELATION:
        if method not in ("", *METHODS):
            raise InputError(f"The method is spearman or pearson, not {quote(method)}.")
        return Question(project, view, method=method or METHODS[0])
    if view not in OVER_VARIABLES:
        return Question(project, view)
    if k and k not in CLUSTER_COUNTS:
        raise InputError(f"Ask for {CLUSTER_COUNTS[0]} to {CLUSTER_COUNTS[-1]} clusters, not {k}.")
    offered = [v for v in variables_of(project) if v.yes_no or view != View.GROUPS]
    if strangers := sorted(set(keys) - {variable.key for variable in offered}):
        raise InputError(
            f"{quote(strangers[0])} is not a column or feature that this view can use."
        )
    wanted = set(keys) or _usual(view, offered)
    if len(wanted) > MAX_VARIABLES:
        raise InputError(f"Choose {MAX_VARIABLES} columns at most, not {len(wanted)}.")
    chosen = tuple(variable for variable in offered if variable.key in wanted)
    k = 0 if view == View.COMPONENTS else k
    return Question(project, view, k=k, variables=chosen, offered=tuple(offered))


def stored(question: Question) -> Result | None:
    """The stored result. None if there is none, or if one of its features has lost its values."""
    result = Result.objects.filter(project=question.project, key=question.key).first()
    if result is None:
        return None
    ids = result.data.get("features", [])
    shown = question.project.features.filter(pk__in=ids).exclude(column=None, values_files=[])
    return result if shown.count() == len(ids) else None


def ask(*, question: Question, user: User) -> Answer:
    project, stamp = question.project, question.stamp
    result = stored(question)
    if result is not None and result.stamp == stamp:
        return Answer(result.data, None)
    args = {"view": question.view.value, "stamp": stamp} | question.options
    job = job_to_wait_for(RELATE, TITLES[question.view], project=project, user=user, **args)
    return Answer(result.data if result else None, job)


def _usual(view: View, offered: list[Variable]) -> set[str]:
    """The default variables: all for Mind the Gap, else the columns that the model reads.

    If there are too many, added ones (such as a crowd's answers) come first, and then the table's
    order decides. Choosing by the target would leak the labels into a saved feature.
    """
    if view != View.GROUPS:
        columns = [variable for variable in offered if variable.is_column]
        choices = [variable for variable in columns if variable.in_model], columns
        offered = next((choice for choice in choices if len(choice) >= 2), offered)
    ranked = sorted(offered, key=lambda v: isinstance(v.source, Column) and not v.source.file)
    return {variable.key for variable in ranked[:MAX_VARIABLES]}


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
