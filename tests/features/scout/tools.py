"""Running Scout in tests."""

import io
import json

import numpy as np
import pandas as pd
from django.core.management import call_command

from flockstep_features.job_kinds import JUDGE, SPARE_SEARCH
from flockstep_features.scout.services import searches
from flockstep_platform.jobs.runner import finish

PRAISE, BLAME = ["lovely", "superb", "fresh", "kind"], ["stale", "rude", "awful", "cold"]
FILLER = ["the", "soup", "table", "waiter", "was", "and", "evening", "bread", "we", "had", "menu"]


def suggest(project, *options):
    call_command(
        "suggest", project.slug, "--json", *map(str, options), stdout=(out := io.StringIO())
    )
    return [json.loads(line) for line in out.getvalue().splitlines()]


def settle(project):
    """Run the searches and the verdicts, and leave the scoring."""
    jobs = searches(project) | project.jobs.filter(kind=JUDGE.name)
    finish(jobs)
    assert not list(jobs.filter(status="failed").values_list("message"))


def waiting(project):
    return project.jobs.filter(kind=SPARE_SEARCH.name, status="queued").count()


def names(project):
    return [one.name for one in project.suggestions.all()]


def reviews(rows=240, seed=0):
    """A review's telling words agree with `liked` five times in six."""
    rng = np.random.default_rng(seed)
    liked = np.arange(rows) % 2 == 0

    def text(is_kind):
        words = [*rng.choice(FILLER, 12), *rng.choice(PRAISE if is_kind else BLAME, 2)]
        return " ".join(rng.permutation(words))

    texts = [text(like != (rng.random() < 1 / 6)) for like in liked]
    return pd.DataFrame({"review": texts, "liked": np.where(liked, "yes", "no")})
