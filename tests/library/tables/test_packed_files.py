"""A small file that unpacks to a large table is refused before it takes the memory."""

import gzip
import io
import tracemalloc
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from flockstep.errors import InputError
from flockstep.tables.limits import TooLarge, check_bytes
from flockstep.tables.reading import read_table
from flockstep.tables.schema import ReadOptions
from flockstep.tables.uploads import read_upload

LIMIT = 2 * 10**6
LONG = "x" * 20_000
POOLS = []  # kept, since Arrow's buffers must not outlive their pool


def parquet(column, **options):
    pq.write_table(pa.table({"a": column}), file := io.BytesIO(), compression="zstd", **options)
    return file.getvalue()


def workbook(cells):
    """Each of these cells, like "B7", holds the one shared text."""
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    rows = "".join(f'<row><c r="{cell}" t="s"><v>0</v></c></row>' for cell in cells)

    def link(kind, target):
        one = f'<Relationship Id="r" Type="{links}/{kind}" Target="{target}"/>'
        return f"<Relationships>{one}</Relationships>"

    parts = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": link("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link("worksheet", "worksheets/sheet1.xml"),
        "xl/workbook.xml": f'<workbook {main} xmlns:r="{links}"><sheets>'
        '<sheet name="S" sheetId="1" r:id="r"/></sheets></workbook>',
        "xl/sharedStrings.xml": f"<sst {main}><si><t>{LONG}</t></si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet {main}><sheetData>{rows}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


PACKED = {
    "dictionary": lambda n: parquet([LONG] * n),
    "large strings": lambda n: parquet(pa.array([LONG] * n, pa.large_string())),
    "categories": lambda n: parquet(pa.array([LONG] * n).dictionary_encode()),
    "row groups": lambda n: parquet([LONG] * n, row_group_size=40),
    "plain": lambda n: parquet([LONG] * n, use_dictionary=False),
    "prefixes": lambda n: parquet(
        [LONG] * n, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"
    ),
    "fixed width": lambda n: parquet(pa.array([LONG.encode()] * n, pa.binary(len(LONG)))),
    "nested": lambda n: parquet([{"b": [LONG], "c": 1}] * n),
    "lists of numbers": lambda n: parquet([[0] * 2000] * n),
    "gzip": lambda n: gzip.compress(("a\n" + f"{LONG}\n" * n).encode(), 1),
    "gzipped parquet": lambda n: gzip.compress(parquet([LONG] * n)),
    "zipped parquet": lambda n: {"t.parquet": parquet([LONG] * n)},
    "shared text": lambda n: workbook(f"A{row + 1}" for row in range(n + 1 if n < 99 else 10 * n)),
    "sparse JSON": lambda n: "\n".join(f'{{"k{i}": 1}}' for i in range(n)),
    "sparse objects": lambda n: "\n".join(f'{{"a": {{"k{i}": 1}}}}' for i in range(n)),
}


@pytest.mark.parametrize("make", PACKED.values(), ids=PACKED)
def test_the_limit_is_on_the_unpacked_table(saved, make):
    assert len(read_table(saved(make(60)), limit=LIMIT)) == 60
    path, pool = saved(make(1000)), pa.proxy_memory_pool(usual := pa.default_memory_pool())
    POOLS.append(pool)
    pa.set_memory_pool(pool)
    tracemalloc.start()
    try:
        with pytest.raises(TooLarge, match="more than 2 MB, which is the limit"):
            read_table(path, limit=LIMIT)
        assert pool.max_memory() + tracemalloc.get_traced_memory()[1] < 4 * LIMIT
    finally:
        tracemalloc.stop()
        pa.set_memory_pool(usual)


@pytest.mark.parametrize("far", ["XFD1048576", "Z1048576"])
def test_a_far_cell_in_a_workbook_ends_no_process(saved, far):
    with pytest.raises(TooLarge, match="stray cells"):
        read_table(saved(workbook(["A1", "A2", far])), limit=LIMIT)


def test_folders_of_texts_count_as_the_table(saved):
    path = saved({f"{n % 2}/{n}.txt": LONG for n in range(120)})
    with pytest.raises(TooLarge):
        read_upload(path, ReadOptions(), target="label", convert=False, limit=LIMIT)


def test_a_gzip_is_read_to_its_end_or_refused(saved):
    whole = gzip.compress(b"a\n1\n") + gzip.compress(b"2\n")
    assert read_table(saved(whole))["a"].tolist() == [1, 2]
    with pytest.raises(InputError, match="damaged"):
        read_table(saved(whole[:-6]))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        *(("[" * depth + "]" * depth, "nested more than 32") for depth in (32, 500, 2000)),
        ('{"b":' * 400 + "1" + "}" * 400, "nested more than 32"),
        ("9" * 5000, "thousands of digits"),
        ('"\\ud83d"', "half of a character"),
    ],
    ids=lambda value: value[:12],
)
def test_odd_json_gets_a_message(saved, value, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(f'{{"a": {value}}}\n{{"a": 1}}'))


def test_small_sizes_are_not_rounded_to_nothing():
    with pytest.raises(TooLarge, match="takes 258 kB; the limit is 200 kB"):
        check_bytes("The file", 258_000, 200_000)
