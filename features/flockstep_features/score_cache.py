"""The accepted set's out-of-fold scores in storage, so that one fit serves every process."""

import hashlib
import io
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from flockstep_features.models import Feature
from flockstep_features.reference.encoding import Floats
from flockstep_features.reference.settings import booster_settings, checkpoints
from flockstep_platform.models import Project
from flockstep_platform.projects.store import load_problem
from flockstep_platform.storage import delete_folder


def store_scores(project: Project, accepted: Sequence[Feature], scores: Floats) -> None:
    """Keep the reference model's scores for these features, in place of any older ones."""
    name = _name(project, accepted)
    buffer = io.BytesIO()
    np.save(buffer, scores)
    with suppress(OSError):  # another process is replacing them too, and either's will do
        delete_folder(f"{project.folder}/scores")
        default_storage.save(name, ContentFile(buffer.getvalue()))


def stored_scores(project: Project, accepted: Sequence[Feature]) -> Floats | None:
    try:
        with default_storage.open(_name(project, accepted)) as file:
            scores: Floats = np.load(io.BytesIO(file.read()))
    except (FileNotFoundError, EOFError, ValueError):  # not there, or still being written
        return None
    return scores


def _name(project: Project, accepted: Sequence[Feature]) -> str:
    problem = load_problem(project)
    model = (booster_settings(problem), checkpoints(problem))
    key = repr((project.splits_file, model, [feature.values_key for feature in accepted]))
    return f"{project.folder}/scores/{hashlib.sha256(key.encode()).hexdigest()[:32]}.npy"
