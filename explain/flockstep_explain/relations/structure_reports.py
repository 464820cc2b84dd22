"""Components, clusters and groups, in people's words. Pages and the API both show these."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from flockstep_explain.readable.loading import load_vocabulary
from flockstep_explain.readable.vocabulary import Vocabulary
from flockstep_explain.relations.feature_reports import listed
from flockstep_explain.relations.questions import Question
from flockstep_explain.relations.variables import Variable
from flockstep_platform.tables.wording import count

Data = dict[str, Any]

MOST_VARIANCE = 0.9
MAX_WORDS = 3
TELLING = 0.3  # a cluster's distance from the mean in standard deviations
SEPARATIONS = ((0.5, "stand well apart"), (0.25, "overlap a little"), (-1, "overlap a lot"))


def components(question: Question, data: Data) -> Data:
    vocabulary, shares = load_vocabulary(question.project, []), data["shares"]
    found = [
        {
            "number": i + 1,
            "share": shares[i],
            "words": in_words(question.variables, data["weights"][i]),
            "loadings": loadings,
            "with_target": data["with_target"][i + 1],
        }
        for i, loadings in enumerate(data["loadings"])
    ]
    needed = 1 + sum(total < MOST_VARIANCE for total in accumulate(shares[:-1]))
    summary = "These columns don't vary."
    if found:
        summary = (
            f"{count(needed, 'component')} hold{'s' * (needed == 1)} {MOST_VARIANCE:.0%} of the "
            f"variance of {len(shares)} columns. The first, with {shares[0]:.0%}, stands for "
            f"{found[0]['words']}."
        )
    targets = [vocabulary.scale * value for value in data["colours"]]
    return _shared(question, summary) | {
        "shares": shares,
        "components": found,
        "points": {"x": data["map"][0], "y": data["map"][1], "colour": targets},
    }


def clusters(question: Question, data: Data) -> Data:
    found = _clusters(question, data)
    for cluster, centre, means in zip(found, data["centres"], data["profiles"], strict=True):
        cluster["words"] = in_words(question.variables, centre, TELLING) or "close to the average"
        cluster["centre"] = centre
        cluster["means"] = list(map(Variable.mean_text, question.variables, means))
    separation = next(words for least, words in SEPARATIONS if data["silhouette"] >= least)
    summary = (
        f"The rows fall into {len(found)} clusters that {separation} "
        f"(silhouette {data['silhouette']:.2f})."
    )
    return _shared(question, summary) | {
        "silhouette": data["silhouette"],
        "clusters": found,
        "points": {"x": data["map"][0], "y": data["map"][1], "colour": data["colours"]},
    }


def groups(question: Question, data: Data) -> Data:
    found = []
    for place, group in enumerate(data["groups"], 1):
        members = [question.variables[j] for j in group["members"]]
        found.append(
            {
                "number": place,
                "formula": f" {group['join'].upper()} ".join(member.name for member in members),
                "join": group["join"],
                "members": [member.key for member in members],
                "rates": group["rates"],
                "gap": group["gap"],
                "can_save": len(members) > 1 and all(member.is_column for member in members),
            }
        )
    parts = _clusters(question, data) if found else []
    formulas = [group["formula"] for group in found]
    for c, cluster in enumerate(parts):
        cluster["words"] = _singled_out(c, formulas, [group["high"] for group in data["groups"]])
    summary = "No group shows a gap: these answers don't part the rows into clusters."
    if found:
        tell = "tells" if len(found) == 1 else "tell"
        summary = f"{count(len(found), 'group')} {tell} {len(parts)} clusters of rows apart."
    return _shared(question, summary) | {"groups": found, "clusters": parts}


def in_words(variables: Sequence[Variable], strengths: Sequence[float], floor: float = 0) -> str:
    """The few variables that stand out: "high glucose, high age and low insulin"."""
    ranked = sorted(zip(variables, strengths, strict=True), key=lambda pair: -abs(pair[1]))
    least = max(floor, abs(ranked[0][1]) / 2)
    telling = [(variable, size > 0) for variable, size in ranked[:MAX_WORDS] if abs(size) >= least]
    telling.sort(key=lambda pair: not pair[1])  # so that a "not" can't be read as going on
    return listed([variable.phrase(up=up) for variable, up in telling])


def _singled_out(cluster: int, formulas: list[str], sides: list[list[bool]]) -> str:
    """The fewest groups, taken greedily, that leave no other cluster on this one's side."""
    rivals = set(range(len(sides[0]))) - {cluster}
    yes: list[str] = []
    no: list[str] = []
    while rivals:
        parted = [{c for c in rivals if high[c] != high[cluster]} for high in sides]
        best = max(range(len(sides)), key=lambda g: (len(parted[g]), sides[g][cluster]))
        if not parted[best]:
            break
        rivals -= parted[best]
        (yes if sides[best][cluster] else no).append(formulas[best])
    compound = (" AND ", " OR ")
    denied = [f"not ({f})" if any(join in f for join in compound) else f"not {f}" for f in no]
    return ", ".join(yes + denied)


def _shared(question: Question, summary: str) -> Data:
    variables = [
        {"key": v.key, "name": v.name, "is_column": v.is_column} for v in question.variables
    ]
    return {"summary": summary, "variables": variables}


def _clusters(question: Question, data: Data) -> list[Data]:
    vocabulary = load_vocabulary(question.project, [])
    return [
        {
            "number": c + 1,
            "rows": size,
            "share": size / data["rows"],
            "target": f"{vocabulary.target.name}: {_target_text(vocabulary, target)}",
        }
        for c, (size, target) in enumerate(zip(data["sizes"], data["targets"], strict=True))
    ]


def _target_text(vocabulary: Vocabulary, target: list[float]) -> str:
    notation = vocabulary.target
    if not vocabulary.classes:
        return f"{notation.amount(target[0] * notation.scale)} on average"
    pairs = sorted(zip(vocabulary.classes, target, strict=True), key=lambda pair: -pair[1])
    if len(target) == 2:
        return f"{vocabulary.classes[1]} ({target[1]:.0%})"
    return ", ".join(f"{label} ({share:.0%})" for label, share in pairs[:MAX_WORDS] if share)
