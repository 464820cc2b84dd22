"""Store a release, for later versions to open: `python -m tests.operations.stored_release`.

Run it once for each version that changes what a release holds, and keep the older ones.
"""

import tempfile
import zipfile
from importlib.metadata import version
from pathlib import Path

from flockstep import Local
from tests.support.tables import AREA, houses

FOLDER = Path(__file__).parent / "releases"
EXPECTED = "expected.csv"
LEARNERS = {
    "UsualTarget()": "district",
    "WordModel()": "advert",
    "SmoothModel()": ["width", "depth", "age"],
    "Nearby()": ["latitude", "longitude"],
}


def adverts(rows, seed):
    table = houses(rows, seed)
    return table.assign(
        advert="a " + table["colour"] + " house by the " + table["district"],
        latitude=50 + table["width"] / 100,
        longitude=table["depth"] / 100,
    )


def main():
    project = Local(adverts(200, seed=0), target="price", baseline=["age", "district"])
    sources = [
        f"from flockstep import Feature, eng\nfeature = Feature({inputs!r}, eng.{step}, {step!r})"
        for step, inputs in LEARNERS.items()
    ]
    for verdict in project.submit([AREA, *sources]):
        if verdict.status != "accepted":
            project.decide(verdict.name, "accept", "Its fitted state must go on opening")
    model, rows = project.release(), adverts(8, seed=1).drop(columns="price")
    rows.loc[0, "age"], rows.loc[1, "district"] = None, "a new one"
    FOLDER.mkdir(exist_ok=True)
    path = FOLDER / f"{version('flockstep')}.zip"
    with tempfile.TemporaryDirectory() as scratch:
        model.save(folder := Path(scratch, "release"))
        rows.assign(prediction=model.predict(rows)).to_csv(folder / EXPECTED, index=False)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted(folder.rglob("*.*")):
                if file.suffix != ".whl":
                    archive.write(file, file.relative_to(folder))
    print(f"{path}: {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
