"""The views of the accepted set, in people's words. Pages and the API both show these."""

from itertools import combinations
from typing import Any

from flockstep_explain.drawing import LABELS
from flockstep_explain.measures.results import MEASURES
from flockstep_explain.readable.loading import load_vocabulary
from flockstep_explain.readable.vocabulary import Vocabulary
from flockstep_explain.relations.questions import Question
from flockstep_explain.rounding import digits_for, number
from flockstep_explain.services import metric_of
from flockstep_explain.standings import Standings, load_standings
from flockstep_features.estimates import Z_95, Estimate
from flockstep_platform.tables.schema import Task
from flockstep_platform.tables.wording import quote

Data = dict[str, Any]

MAX_PAIRS = 10
RELATED = 0.3
NEAR_COPY = 0.9
ENOUGH = 0.99
NEARLY_ENOUGH = 0.95
NOTICEABLE_SHARE = 0.03
MEASURE_LABELS = {"split": "Splits"} | LABELS


def correlation(question: Question, data: Data) -> Data:
    vocabulary, matrix = _vocabulary(question, data), data["matrix"]
    multiclass = question.project.task == Task.MULTICLASS
    variables: list[Data] = [
        {"feature": None, "name": _target_name(vocabulary), "category": multiclass}
    ]
    for pk, part, category in data["parts"]:
        name = vocabulary.term(pk).name + (f": {part}" if part else "")
        variables.append({"feature": pk, "name": name, "category": category})
    for variable, value in zip(variables, matrix[0], strict=True):
        variable["with_target"] = value

    def strength(variable: Data) -> float:
        return float(abs(variable["with_target"] or 0))

    related = [
        (matrix[i][j], variables[i], variables[j])
        for i, j in combinations(range(1, len(variables)), 2)
        if abs(matrix[i][j] or 0) >= RELATED and variables[i]["feature"] != variables[j]["feature"]
    ]
    related.sort(key=lambda pair: -abs(pair[0]))
    pairs: list[Data] = [
        dict(zip(("first", "second"), sorted(both, key=strength, reverse=True), strict=True))
        | {"value": value, "near_copy": _near_copy(value, both)}
        for value, *both in related[:MAX_PAIRS]
    ]
    best = max(variables[1:], key=strength)
    summary = (
        f"{quote(best['name'])} goes most closely with the target "
        f"({number(best['with_target'] or 0, 2)}). "
    )
    if pairs:
        first, second, value = (pairs[0][key] for key in ("first", "second", "value"))
        summary += (
            f"The closest pair is {quote(first['name'])} and {quote(second['name'])} "
            f"({number(value, 2)})."
        )
    else:
        summary += "No two features go closely together."
    found = {"variables": variables, "matrix": matrix, "drawn": data["drawn"], "pairs": pairs}
    return {"summary": summary, "method": question.method} | found


def _near_copy(value: float, both: list[Data]) -> bool:
    """A category can decide its partner and still say more, so only numbers count."""
    return abs(value) >= NEAR_COPY and not any(variable["category"] for variable in both)


def importance(question: Question, data: Data) -> Data:
    vocabulary, standings = _vocabulary(question, data), load_standings(question.project)
    features = [
        {"id": pk, "name": vocabulary.term(pk).name, "split": share, "splits": splits}
        | _measures(standings, pk, share)
        for pk, share, splits in zip(data["features"], data["shares"], data["splits"], strict=True)
    ]
    features.sort(key=lambda feature: -feature["split"])
    leads: dict[int, list[str]] = {}
    for measure, label in MEASURE_LABELS.items():
        values = [feature[measure] or 0 for feature in features]
        if max(values) > 0:
            word = label if label.isupper() else label.lower()
            leads.setdefault(values.index(max(values)), []).append(word)
    sentences = [
        f"{quote(features[i]['name'])} leads "
        + ("every measure." if len(words) == len(MEASURE_LABELS) else f"on {listed(words)}.")
        for i, words in leads.items()
    ]
    if any(feature["permutation"] is None for feature in features):
        sentences.append("The leaderboard has yet to score some features.")
    return {"summary": " ".join(sentences) or "The model makes no splits.", "features": features}


def _measures(standings: Standings, feature_id: int, share: float) -> Data:
    entry = standings.entry_of(feature_id)
    if entry is None or entry.measures is None or standings.floors is None:
        return dict.fromkeys(MEASURES) | {"overrated": False}
    measures = entry.measures
    useful = measures.twins or measures.permutation.clears(standings.floors.permutation)
    values = {name: getattr(measures, name).value for name in MEASURES}
    return values | {"overrated": share >= NOTICEABLE_SHARE and not useful}


def elimination(question: Question, data: Data) -> Data:
    vocabulary, metric = _vocabulary(question, data), metric_of(question.project)
    full = data["steps"][0]["gain"]
    learns = full["value"] > Z_95 * full["error"]
    steps = []
    for step in reversed(data["steps"]):
        score = Estimate(**step["metrics"][metric.key])
        steps.append(
            {
                "size": step["size"],
                "kept": step["gain"]["value"] / full["value"] if learns else None,
                "kept_error": step["lost"]["error"] / full["value"] if learns else None,
                "score": score.value,
                "score_error": score.error,
                "score_text": number(score.value, digits_for(score)),
            }
        )
    enough = next(step for step in steps if not learns or _is_enough(step))
    order = [{"id": pk, "name": vocabulary.term(pk).name} for pk in data["features"]]
    summary = "The model's gain is within noise, so no smaller set can be judged against it."
    if learns:
        summary = f"{keeps(enough, len(order))} The last to go is {quote(order[0]['name'])}."
    return {
        "summary": summary,
        "metric": metric.label,
        "enough": enough["size"] if learns else None,
        "steps": steps,
        "order": order,
    }


def _is_enough(step: Data) -> bool:
    """On a small table, a loss of one standard error can't be told from none."""
    return bool(step["kept"] >= max(min(ENOUGH, 1 - step["kept_error"]), NEARLY_ENOUGH))


def keeps(step: Data, n_features: int) -> str:
    """Such as: 8 of the 20 features keep 99% of the model's gain."""
    size, kept = step["size"], step["kept"]
    if size == n_features:
        return "The model needs every feature that it has."
    share = "all" if kept >= 1 else f"{int(100 * max(kept, 0))}%"
    return (
        f"{size} of the {n_features} features keep{'s' * (size == 1)} {share} of the model's gain."
    )


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _target_name(vocabulary: Vocabulary) -> str:
    """A binary target counts as its positive class."""
    positive = f" = {vocabulary.classes[1]}" if len(vocabulary.classes) == 2 else ""
    return vocabulary.target.name + positive


def _vocabulary(question: Question, data: Data) -> Vocabulary:
    features = question.project.features.select_related("column").in_bulk(data["features"])
    return load_vocabulary(question.project, [features[pk] for pk in data["features"]])
