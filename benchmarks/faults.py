"""Kill the worker or the server at seeded random moments, and check that nothing is lost.

python -m benchmarks.faults [--kills 50] [--seed 0] [--postgresql]
"""

import argparse
import itertools
import random
import tempfile
from collections import Counter
from contextlib import ExitStack

from benchmarks.timing import print_table
from tests.support.deployment import Deployment
from tests.support.drill import Drill
from tests.support.postgres import Postgres

ACTIVITIES = ("imports", "verdicts", "clustering", "voting")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    moments = random.Random(options.seed)
    plan = list(itertools.product(ACTIVITIES, ("worker", "server")))
    kills: Counter[tuple[str, str]] = Counter()
    hits: Counter[tuple[str, str]] = Counter()

    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        settings = {"FLOCKSTEP_LEASE_SECONDS": "2"}
        if options.postgresql:
            postgres = stack.enter_context(Postgres(durable=True))
            settings["DATABASE_URL"] = postgres.database_for(folder)
        drill = Drill(stack.enter_context(Deployment(folder, **settings)), rows=3000)
        with drill.people_voting():
            for kill in itertools.islice(itertools.cycle(plan), options.kills):
                kills[kill] += 1
                hits[kill] += drill.kill_during(*kill, after=moments.expovariate(1 / 0.2))
        labels = drill.check()

    print_table(
        ["During", "Killed", "Times", "With the job still running"],
        [[*kill, kills[kill], hits[kill]] for kill in plan],
    )
    print(
        f"Each of {labels:,} labels, {len(drill.features)} submissions and "
        f"{len(drill.projects)} imports is there exactly once, and every job has ended "
        f"({drill.retried} gave up after three kills, and finished on a retry)."
    )


if __name__ == "__main__":
    main()
