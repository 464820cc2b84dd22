"""Every step of a simulated study, small and large, on a real server with its worker.

python -m benchmarks.studies [--sizes small large]
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import print_table, seconds
from tests.support.deployment import Deployment
from tests.support.drill import PROJECT, Study, write_houses


@dataclass(frozen=True)
class Size:
    items: int
    reasons: int
    questions: int


SIZES = {"small": Size(300, 120, 5), "large": Size(10_000, 6000, 10)}
VOTES_EACH = 3
TEXTS = 100
Step = tuple[str, Callable[[], object]]


def steps(deployment: Deployment, size: Size) -> Iterator[Step]:
    owner, browser = deployment.owner, deployment.sign_in()
    table = write_houses(deployment.folder / "houses.csv", size.items * 3 // 2)
    owner.wait_for(owner.start_import(table, name="Houses", target="price"))
    study = Study(deployment, max_items=size.items)
    deployment.call("benchmarks.filling.add_reasons", study.key, size.reasons)

    def page(name: str, path: str) -> Iterator[Step]:
        fetch = partial(browser.fetch, "GET", f"/p/houses/crowd/{study.id}/{path}")
        fetch()  # the first one compiles its template
        yield f"Page: {name}", fetch

    def finish(job: dict[str, object]) -> None:
        assert owner.wait_for(job)["status"] == "done"

    def tally() -> None:
        study.call("POST", "tally/")
        finish(next(job for job in owner.get(f"{PROJECT}jobs/") if job["kind"] == "tally"))

    for name in ("group the reasons, loading the model", "group them again"):
        yield f"Job: {name}", lambda: finish(study.call("POST", "rounds/1/sorting/"))
    yield "API: board", partial(study.call, "GET", "rounds/1/board/")
    yield from page("board", "board/")
    yield "Participant: join and take pairs", lambda: study.join().take()
    yield "API: start naming", partial(study.call, "POST", "rounds/1/naming/")
    yield "Participant: join and take clusters", lambda: study.join().take()
    leading = study.call("GET", "rounds/1/board/")["clusters"][0]["id"]
    asked = [{"text": f"Is it of kind {n}?", "cluster": leading} for n in range(size.questions)]
    yield "API: ask the questions", partial(study.call, "POST", "questions/", questions=asked)
    yield "Participant: join and take items", lambda: study.join().take()
    votes = size.items * size.questions * VOTES_EACH
    deployment.call("benchmarks.filling.add_votes", study.key, votes)
    yield "Job: first tally, where each stand-in is fitted and earns no vote", tally
    yield "Job: a later tally", tally
    yield "Job: analysis", lambda: finish(study.call("POST", "results/"))
    question = study.call("GET", "questions/")[0]["question"]["id"]
    yield from page("dashboard", "")
    yield from page("question", f"questions/{question}/")
    yield from page("people", "people/")
    yield from page("results", "results/")
    for name in ("answers", "labels"):
        yield f"API: export {name}", partial(owner.fetch, "GET", f"{study.path}exports/{name}.csv")

    # A second study, whose answers follow from the columns, so that its stand-ins vote.
    study = Study(deployment, *(question["text"] for question in asked), max_items=size.items)
    deployment.call("benchmarks.filling.add_learnable_votes", study.key, "width")
    yield "Model voter: first tally, with a fifth of the items labelled", tally
    assert all(entry["question"]["record"]["votes"] for entry in study.call("GET", "questions/"))
    yield "Model voter: a later tally", tally
    person = study.join()
    yield "Model voter: take items", person.take
    yield "Model voter: answer one", person.label
    yield (
        "Model voter: export answers",
        partial(owner.fetch, "GET", f"{study.path}exports/answers.csv"),
    )


def reader_steps(deployment: Deployment) -> Iterator[Step]:
    """The real entailment model on short texts, as many at every size: its time is linear."""
    owner, path = deployment.owner, deployment.folder / "notes.csv"
    notes = [
        f"House {n} has a {('large', 'small')[n % 2]} garden, and an old oak tree."
        for n in range(TEXTS)
    ]
    pd.DataFrame({"note": notes, "sold": np.arange(TEXTS) % 3 == 0}).to_csv(path, index=False)
    owner.wait_for(owner.start_import(path, name="Notes", target="sold"))
    project = "/api/projects/notes/"
    study = owner.call("POST", f"{project}studies/", name="Notes", columns=["note"])["id"]

    def ask(text: str, **how: bool) -> None:
        owner.call(
            "POST", f"{project}studies/{study}/questions/", questions=[{"text": text}], **how
        )
        job = next(job for job in owner.get(f"{project}jobs/") if job["kind"] == "read-items")
        assert owner.wait_for(job)["status"] == "done"
        assert owner.get(f"{project}studies/{study}/questions/")[-1]["question"]["reader"]

    yield (
        f"Reader: {TEXTS} texts alone, loading the model",
        partial(ask, "Is the garden large?", model_only=True),
    )
    yield "Reader: another question", partial(ask, "Is there a tree?", model_only=True)
    yield "Reader: as a voter, embedding the texts too", partial(ask, "Is the garden small?")


def measure(size: Size) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder)) as deployment:
        every = chain(steps(deployment, size), reader_steps(deployment))
        return {name: seconds(step, repeats=1) for name, step in every}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    sizes = parser.parse_args().sizes
    columns = [measure(SIZES[name]) for name in sizes]
    rows = ([step, *(f"{column[step]:.2f}" for column in columns)] for step in columns[0])
    print_table(["Seconds", *sizes], rows)


if __name__ == "__main__":
    main()
