"""Cache the quick model's fit of the accepted set in storage, so that all processes share it."""

import hashlib
import io
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from filelock import FileLock

from flockstep.model.design import Design, Floats
from flockstep.model.settings import recipe
from flockstep_features.models import Feature
from flockstep_platform.models import Project
from flockstep_platform.projects.store import load_problem
from flockstep_platform.storage.files import files_under

if TYPE_CHECKING:  # LightGBM takes a second to import, and stored scores don't need it
    from flockstep.model.quick import Reference

UNREADABLE = FileNotFoundError, EOFError, ValueError  # not there, or still being written


def fit_key(project: Project, features: Sequence[Feature]) -> str:
    """A cache key: a hash of the rows, the model's settings, and the features' values in order."""
    problem = load_problem(project)
    model = recipe(problem)
    key = repr((project.splits_file, model, [feature.values_key for feature in features]))
    return hashlib.sha256(key.encode()).hexdigest()[:32]


def store_scores(project: Project, accepted: Sequence[Feature], scores: Floats) -> None:
    """Store these features' out-of-fold scores, replacing those of an earlier set."""
    buffer = io.BytesIO()
    np.save(buffer, scores)
    _store(project, _stem(project, accepted), "npy", buffer.getvalue())


def store_fit(project: Project, accepted: Sequence[Feature], reference: "Reference") -> None:
    """Store the out-of-fold scores and each fold's model."""
    store_scores(project, accepted, reference.scores)
    models = [(model.text, model.base.tolist()) for model in reference.models]
    _store(project, _stem(project, accepted), "json", json.dumps(models).encode())


def stored_scores(project: Project, accepted: Sequence[Feature]) -> Floats | None:
    with suppress(*UNREADABLE), default_storage.open(f"{_stem(project, accepted)}.npy") as file:
        scores: Floats = np.load(io.BytesIO(file.read()))
        return scores
    return None


def stored_models(project: Project, accepted: Sequence[Feature]) -> list[tuple[str, Floats]] | None:
    """Each fold's trees as text, with the initial raw score that they add to."""
    with suppress(*UNREADABLE), default_storage.open(f"{_stem(project, accepted)}.json") as file:
        return [(text, np.array(base)) for text, base in json.load(file)]
    return None


def stored_fit(project: Project, accepted: Sequence[Feature], design: Design) -> "Reference | None":
    from flockstep.model.quick import FoldModel, Reference

    models = stored_models(project, accepted)
    if models is None or (scores := stored_scores(project, accepted)) is None:
        return None
    return Reference(load_problem(project), design, tuple(FoldModel(*m) for m in models), scores)


def reference_of(project: Project, accepted: Sequence[Feature], design: Design) -> "Reference":
    """Return the stored fit, or fit the model and store it. `design` must be of these features.

    If another job on this machine is making the same fit, wait for it instead of repeating it.
    """
    from flockstep.model.quick import fit_design

    # Lock files are never deleted, so name them by two digits of the key to limit their number.
    # Unrelated fits that share those digits just wait for each other.
    with FileLock(settings.HOME / "locks" / f"fit-{fit_key(project, accepted)[:2]}.lock"):
        if (reference := stored_fit(project, accepted, design)) is None:
            reference = fit_design(load_problem(project), design)
            store_fit(project, accepted, reference)
    return reference


def _stem(project: Project, accepted: Sequence[Feature]) -> str:
    """The fit's path, without a suffix. The baseline has its own folder: every release needs it."""
    folder = "baseline-fit" if all(feature.baseline for feature in accepted) else "scores"
    return f"{project.folder}/{folder}/{fit_key(project, accepted)}"


def _accepted_stem(project: Project) -> str:
    return _stem(project, list(project.features.accepted()))


def _store(project: Project, stem: str, ending: str, content: bytes) -> None:
    """Store a file and delete older fits, except the accepted set's, which the workbench reads."""
    accepted = _accepted_stem(project)
    with suppress(OSError):  # another process is storing a fit too, and either copy will do
        for old in list(files_under(stem.rpartition("/")[0])):
            if old.endswith(ending) if old.startswith(stem) else not old.startswith(accepted):
                default_storage.delete(old)
        default_storage.save(f"{stem}.{ending}", ContentFile(content))
