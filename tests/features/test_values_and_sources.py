import shutil

import pandas as pd
import pytest
from django.core.management import call_command

from flockstep.errors import InputError
from flockstep_features.submitting.sources import MAX_SOURCE_BYTES, read_sources, require_readable
from tests.support.tables import AREA, feature_source, houses

MEAN_PRICE = """
from ballet import Feature
from ballet.eng import ComputedValueTransformer
feature = Feature("age", ComputedValueTransformer(lambda X, y: y.mean(), pass_y=True))
"""


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return [folder / name for name in files]


def run_values(tmp_path, table, *sources, target="price"):
    table.to_csv(tmp_path / "data.csv", index=False)
    files = write(tmp_path, {f"f{n}.py": source for n, source in enumerate(sources, 1)})
    arguments = [tmp_path / "data.csv", *files, "--target", target, "--out", tmp_path / "out"]
    call_command("values", *map(str, arguments))
    return {path.name: pd.read_csv(path) for path in (tmp_path / "out").iterdir()}


def test_values_writes_each_files_output_and_goes_on_past_failures(tmp_path, capsys):
    table = houses(60)
    table.loc[:9, "price"] = None
    write(tmp_path, {"out/2.csv": "stale"})
    written = run_values(
        tmp_path,
        table,
        AREA,
        feature_source("price"),
        b"\xff\xfe",
        feature_source("age", "lambda s: s > s.mean()"),
        MEAN_PRICE,
    )
    assert sorted(written) == ["1.csv", "4.csv", "5.csv"]
    assert list(written["1.csv"]["Area"]) == pytest.approx(list(table["width"] * table["depth"]))
    assert list(written["4.csv"]["age"]) == list((table["age"] > table["age"].mean()) * 1)
    assert list(written["5.csv"].iloc[:, 0]) == pytest.approx([table["price"].mean()] * 60)
    errors = capsys.readouterr().err
    assert "f2.py:4: The feature reads “price”, which is the target." in errors
    assert "f3.py” is not Python source" in errors


def test_values_fails_when_nothing_works(tmp_path):
    with pytest.raises(SystemExit, match="1"):
        run_values(tmp_path, houses(60), "x = 1")
    with pytest.raises(InputError, match="Did you mean “price”"):
        run_values(tmp_path, houses(60), AREA, target="prize")


def test_values_leaves_alone_a_file_that_is_given_as_the_folder(tmp_path):
    (out,) = write(tmp_path, {"out": "mine"})
    with pytest.raises(InputError, match="--out names a folder"):
        run_values(tmp_path, houses(60), AREA)
    assert out.read_text() == "mine"


@pytest.mark.parametrize("zipped", [False, True])
def test_a_ballet_project_gives_its_features_with_their_authors(tmp_path, zipped):
    contrib = "src/houses/features/contrib"
    files = {
        "setup.py": "setup()",
        f"{contrib}/__init__.py": "# package",
        f"{contrib}/user_ann/feature_total_area.py": AREA,
        f"{contrib}/user_bo_li/feature_01.py": AREA,
        f"{contrib}/user_bo_li/feature_empty.py": "",
        f"{contrib}/user_bo_li/.ipynb_checkpoints/feature_01.py": AREA,
        f"__MACOSX/{contrib}/user_ann/._feature_total_area.py": b"\0\5",
    }
    write(path := tmp_path / "project", files)
    if zipped:
        path = tmp_path / shutil.make_archive(path, "zip", path)
    found = [(source.author, source.name, source.text) for source in read_sources(path)]
    assert found == [("ann", "total area", AREA), ("bo_li", "bo_li 01", AREA)]


@pytest.mark.parametrize(
    "saved",
    [
        "# café\nx = 1\n".encode(),
        "# café\r\nx = 1\r\n".encode("utf-8-sig"),
        "# coding: latin-1\n# café\nx = 1\n".encode("latin-1"),
    ],
)
def test_a_file_is_decoded_as_python_would(tmp_path, saved):
    (source,) = read_sources(*write(tmp_path, {"upload": saved}), name="feature_cafe.py")
    assert source.text.endswith("# café\nx = 1\n")
    assert (source.file, source.name) == ("feature_cafe.py", "cafe")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("x = 1".encode("utf-16-le"), "not Python source"),
        (b"#" * (MAX_SOURCE_BYTES + 1), "limit"),
        (b"PK\3\4 cut short", "damaged"),
        (b"PK\5\6" + bytes(18), "holds no feature files"),
    ],
    ids=["utf-16", "too large", "broken zip", "empty zip"],
)
def test_a_file_that_cannot_be_read_is_refused(tmp_path, content, said):
    with pytest.raises(InputError, match=said):
        require_readable(read_sources(*write(tmp_path, {"upload": content})))


@pytest.mark.parametrize(
    ("file", "given", "author"),
    [
        ("contrib/user_dan/old/a.py", "contrib", "dan"),
        ("contrib/user_dan/user_stats/a.py", "contrib", "dan"),
        ("contrib/user_dan/old/a.py", "contrib/user_dan/old/a.py", "dan"),
        ("user_dan/old/a.py", "user_dan", "dan"),
        ("user_1/contrib/user_dan/a.py", "user_1", "dan"),
        ("user_1/work/a.py", "user_1/work", ""),
    ],
)
def test_a_file_belongs_to_the_user_folder_that_it_lies_under(tmp_path, file, given, author):
    write(tmp_path, {file: AREA})
    paths = [tmp_path / given]
    if paths[0].is_dir():
        paths.append(tmp_path / shutil.make_archive(paths[0], "zip", paths[0]))
    assert {source.author for path in paths for source in read_sources(path)} == {author}
