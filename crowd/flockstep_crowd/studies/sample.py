"""Which rows a study's questions are asked about: one random sample, in one order."""

from typing import TYPE_CHECKING

from django.db.models import Count, F

from flockstep_crowd.models import Study
from flockstep_crowd.studies.slots import start_tally

if TYPE_CHECKING:
    from flockstep.stats.sampling import Rows


def draw_sample(study: Study, shuffled: "Rows") -> list[int]:
    """All of `shuffled_rows`, with the study's sample first. Call it inside `changing`.

    Rows stay in the sample, in their places. If the project has gained development rows, those
    that a fresh sample would hold join it, even beyond `max_items`. Otherwise a full study would
    have no answers for the newest rows.
    """
    study.refresh_from_db(fields=["extra_items", "sampled_splits"])
    sample = dict.fromkeys(_longest_queue(study))
    if study.sampled_splits != study.project.splits_file:
        if sample:
            before = len(sample)
            sample |= dict.fromkeys(_new_among(shuffled[: study.max_items], study.sampled_splits))
            _make_room(study, len(sample) - max(before, study.sample_size))
            start_tally(study)  # one that is under way would settle the new slots as surplus
        study.sampled_splits = study.project.splits_file
        study.save(update_fields=["extra_items", "sampled_splits"])
    return list(sample | dict.fromkeys(shuffled.tolist()))


def _longest_queue(study: Study) -> list[int]:
    """One question's rows, since those asked in an earlier version may each have their own."""
    slots = study.slots.filter(order__lt=study.sample_size)
    lengths = slots.values("question").annotate(length=Count("pk"))
    longest = lengths.order_by("-length", "question").values("question")[:1]
    return list(slots.filter(question__in=longest).order_by("order").values_list("row", flat=True))


def _new_among(rows: "Rows", earlier_splits: str) -> list[int]:
    """Those that were absent, unlabelled or in the holdout."""
    from flockstep.tables.problem import HOLDOUT, UNLABELLED
    from flockstep_platform.storage.files import load_frame

    part = load_frame(earlier_splits)["part"].reindex(rows, fill_value=UNLABELLED)
    return part.index[part.isin([HOLDOUT, UNLABELLED])].tolist()


def _make_room(study: Study, places: int) -> None:
    """Slots beyond the sample, from a time when `max_items` was higher, stay beyond it."""
    if places > 0:
        study.slots.filter(order__gte=study.sample_size).update(order=F("order") + places)
        study.extra_items += places
