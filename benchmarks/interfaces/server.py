"""A project's life on a real server with its worker: by pages, the API and `Client`."""

import warnings
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.interfaces.shapes import BATCH, DIFFERENCE, LENGTH, LINK, SPENT, Steps
from benchmarks.interfaces.visitor import Visitor
from flockstep import Client
from tests.support.server import serve

PAGES = {
    "project": "",
    "data": "data/",
    "versions": "data/versions/",
    "features": "features/",
    "a feature": "features/1/",
    "review": "features/review/",
    "editor": "features/new/",
    "leaderboard": "leaderboard/",
    "workbench": "workbench/",
    "an effect": "workbench/effects/1/",
    "examples": "workbench/examples/",
    "quality": "workbench/quality/",
    "correlations": "workbench/relations/",
    "vocabulary": "workbench/vocabulary/",
    "releases": "releases/",
    "release": "releases/1/",
    "report": "releases/1/report.html",
}


def on_a_server() -> Steps:
    warnings.simplefilter("ignore", UserWarning)
    with ExitStack() as stack:
        started = []
        yield (
            "Command: serve, in an empty home",
            lambda: started.append(stack.enter_context(serve(Path("served").resolve()))),
        )
        owner = Visitor(started[0].url, started[0].first_owner_link)
        client = Client(f"{owner.url}/p/bench/", owner.token)
        yield from _finding_features(owner, client)
        yield from _using_the_model(owner, client)
        for name, path in PAGES.items():
            yield from _viewing(owner, name, f"/p/bench/{path}")
        yield from _in_time_order(owner)


def _finding_features(owner: Visitor, client: Client) -> Steps:
    project, form = "projects/bench/", {"name": "bench", "target": "target"}
    until_scored = partial(owner.wait_until_scored, "bench")
    yield "Page: upload, up to its set-up", partial(owner.upload, _file("table.csv"))
    yield "API: import", partial(owner.job, "projects/", data=form, files=_file("table.csv"))
    yield "API: then, until scored", until_scored
    yield "Client: rows", client.rows
    yield "Client: try_feature", partial(client.try_feature, LENGTH)
    yield "Client: submit", partial(client.submit, DIFFERENCE)
    yield "Client: then, until scored", until_scored
    yield "Client: suggest", client.suggest
    yield from _viewing(owner, "Scout's suggestions", "/p/bench/features/suggestions/")

    def submit_suggestions() -> None:
        if owner.api("GET", f"{project}suggestions/").json():
            for feature in owner.api("POST", f"{project}suggestions/submit/").json():
                owner.wait_for(feature["job"])

    yield "API: submit the suggestions", submit_suggestions
    yield "API: then, until those are scored", until_scored
    yield "Client: submit a batch of 5", partial(client.submit, list(BATCH))
    yield "Client: then, until those are scored", until_scored
    yield "Client: features", client.features
    yield "Client: review", client.review


def _using_the_model(owner: Visitor, client: Client) -> Steps:
    project, release = "projects/bench/", "projects/bench/releases/1/"
    yield "API: effects", partial(owner.when_ready, f"{project}workbench/effects/")
    yield "Client: explanation", client.explanation
    yield "API: correlations", partial(owner.when_ready, f"{project}relations/correlation/")
    yield "Client: release", client.release
    row = {"rows": client.rows().head(1).astype(str).fillna("").to_dict("records")}
    yield "API: predict a row", partial(owner.api, "POST", f"{release}predict/", json=row)
    yield "API: predict a row, again", partial(owner.api, "POST", f"{release}predict/", json=row)
    yield "Client: predict every row", partial(client.predict, "table.csv")
    yield "Client: predict with reasons, 100 rows", partial(client.predict, "few.csv", reasons=3)
    yield "Client: predict with reasons, every row", partial(client.predict, "table.csv", reasons=3)
    yield "API: export features", partial(owner.api, "GET", f"{project}exports/features.csv")


def _in_time_order(owner: Visitor) -> Steps:
    """A table of events joins it, and then later rows move its holdout."""
    client = Client.create(
        owner.url, owner.token, "dated.csv", name="dated", target="target", time="day"
    )
    owner.wait_until_scored("dated")
    yield "Client: relate, 5 events a row", partial(client.relate, "events.csv", **LINK)
    owner.wait_until_scored("dated")
    yield from _viewing(owner, "related tables", "/p/dated/data/related/")
    yield "Client: submit an aggregate", partial(client.submit, SPENT)
    owner.wait_until_scored("dated")
    yield "Client: append a tenth, which moves the holdout", partial(client.append, "later.csv")
    yield "Client: then, until scored again", partial(owner.wait_until_scored, "dated")


def _viewing(owner: Visitor, name: str, path: str) -> Steps:
    """A page's first view, and its second."""
    for _ in range(2):
        yield f"Page: {name}", partial(owner.page, path)


def _file(name: str) -> dict[str, tuple[str, bytes]]:
    return {"file": (name, Path(name).read_bytes())}
