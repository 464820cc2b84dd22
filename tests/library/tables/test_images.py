"""Archives of images and texts: nothing but the picture reaches a participant."""

import io
import re
from contextlib import suppress
from pathlib import PurePosixPath

import numpy as np
import pytest
from PIL import Image, ImageOps

from flockstep.errors import InputError
from flockstep.tables import limits
from flockstep.tables.archives import Member
from flockstep.tables.image_names import ImageNames
from flockstep.tables.images import to_jpeg
from flockstep.tables.prepare import prepare
from flockstep.tables.preview import preview
from flockstep.tables.schema import Kind, Setup, Use


def encoded(image, format="PNG", **options):
    image.save(data := io.BytesIO(), format, **options)
    return data.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def swatch(colour, i):
    return encoded(Image.new("RGB", (8 + i, 8), colour))


def folders(pattern="{colour}/{i}.png", colours=("blue", "red")):
    return {
        pattern.format(colour=colour, i=i, split=("train", "val")[i % 2]): swatch(colour, i)
        for colour in colours
        for i in range(10)
    }


def colours_seen(prepared, column="image"):
    images = dict(prepared.images)
    pixels = [opened(images[name]).getpixel((0, 0)) for name in prepared.frame[column].dropna()]
    return ["red" if red > blue else "blue" for red, _, blue in pixels]


@pytest.mark.parametrize(
    "pattern",
    [
        "{colour}/{i}.png",
        "My photos/all/{colour}/{i}.PNG",
        "data/{split}/{colour}/{i}.png",
        "seg_{split}/{colour}/{i}.png",
        "{colour}/batch {i}/photo.png",
        "photos\\{colour}\\{i}.png",
        "../../{colour}/{i}.png",
    ],
)
def test_each_image_gets_the_class_of_its_folder(saved, pattern):
    prepared = prepare(saved(folders(pattern)), Setup("paint"))
    labels = prepared.frame["paint"].tolist()
    assert len(labels) == 20
    assert labels == colours_seen(prepared)
    assert labels != sorted(labels)
    assert all(re.fullmatch(r"[0-9a-f]{24}\.jpg", name) for name, _ in prepared.images)
    assert (prepared.columns[0].kind, prepared.columns[0].baseline) == (Kind.IMAGE, False)


def test_a_folder_gives_the_same_project_as_its_zip(saved, tmp_path):
    for name, data in folders().items():
        (path := tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    (tmp_path / "outside.png").write_bytes(swatch("green", 0))
    (tmp_path / "photos/red/link.png").symlink_to(tmp_path / "outside.png")
    from_folder = prepare(tmp_path / "photos", Setup("paint"))
    assert from_folder.frame.equals(prepare(saved(folders()), Setup("paint")).frame)


def test_a_class_may_be_called_train(saved):
    files = {name.replace("red", "train"): data for name, data in folders().items()}
    assert set(prepare(saved(files), Setup("vehicle")).classes) == {"blue", "train"}


def test_skipped_files_are_listed_and_clutter_is_not(saved):
    extras = {
        "__MACOSX/red/._0.png": "x",
        "red/.DS_Store": "x",
        "red/broken.jpg": swatch("red", 50)[:60],
        "red/notes.pdf": "x",
        "cover.png": swatch("green", 0),
    }
    prepared = prepare(saved(folders() | extras), Setup("paint"))
    assert len(prepared.frame) == 20
    listed = re.findall("“(.*?)”", " ".join(prepared.notes))
    assert sorted(listed) == ["cover.png", "red/broken.jpg", "red/notes.pdf"]


def test_copies_of_an_image_share_a_fold(saved):
    copies = {name.replace(".png", " copy.png"): data for name, data in folders().items()}
    prepared = prepare(saved(folders() | copies), Setup("paint"))
    assert len(list(prepared.images)) == 20
    assert prepared.splits.groupby(prepared.frame["image"])["part"].nunique().max() == 1


@pytest.mark.parametrize("cell", ["{c}{i}.png", "{c}{i}", "C:\\Users\\me\\img\\{c}{i}.PNG"])
def test_a_table_names_its_images(saved, cell):
    rows = [f"{i},{cell.format(c=c, i=i)},{c}" for c in ("blue", "red") for i in range(11)]
    files = folders("img/{colour}{i}.png") | {"list.csv": "\n".join(["size,photo,paint", *rows])}
    prepared = prepare(saved(files), Setup("paint"))
    assert len(prepared.frame) == 22
    assert prepared.frame.dropna()["paint"].tolist() == colours_seen(prepared, "photo")
    assert "2 files (named in the table but not found)" in prepared.notes[0]


def test_a_stray_picture_beside_a_table_takes_no_column(saved):
    table = "n,y\n" + "".join(f"{i},{i % 2}\n" for i in range(20))
    seen = preview(saved({"t.csv": table, "1.png": swatch("red", 0)}))
    assert [column.kind for column in seen.columns] == [Kind.NUMBER, Kind.NUMBER]


def test_texts_come_in_class_folders(saved):
    files = {f"{mood}/{i}.txt": f"{mood} {i}\n" for mood in ("bad", "good") for i in range(10)}
    prepared = prepare(saved(files | {"bad/empty.txt": " "}), Setup("mood"))
    frame = prepared.frame
    assert frame["text"].str.split().str[0].tolist() == frame["mood"].tolist()
    assert (len(frame), prepared.columns[0].kind) == (20, Kind.TEXT)
    assert "“bad/empty.txt”" in prepared.notes[0]


def test_the_preview_suggests_a_name_for_the_class(saved):
    seen = preview(saved(folders()))
    assert [(c.name, c.use) for c in seen.columns] == [("image", Use.INPUT), ("label", Use.TARGET)]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no table inside"),
        (folders("{colour}{i}.png"), "no folder for each class"),
        (folders("{split}/{colour}{i}.png"), "no folder for each class"),
        (folders(colours=["red"]), "only one class, “red”"),
        (dict.fromkeys(folders(), "x"), "No image can be used"),
        (folders() | {"t.csv": "photo,y\n1.png,a\n"}, "“blue/1.png”, “red/1.png”"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_gets_one_clear_error(saved, files, message):
    with pytest.raises(InputError, match=message):
        prepare(saved(files), Setup("y"))


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_FILES", "more than 10 files"),
        ("MAX_FILE_BYTES", "Unpacked"),
        ("MAX_ITEM_BYTES", "the limit is"),
        ("MAX_PIXELS", "megapixels"),
    ],
)
def test_each_limit_holds(saved, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(InputError, match=message):
        prepare(saved(folders()), Setup("y"))


@pytest.mark.parametrize(
    ("format", "mode"),
    [("JPEG", "RGB"), ("JPEG", "L"), ("PNG", "RGBA"), ("WEBP", "RGB"), ("TIFF", "RGB")],
)
def test_a_phone_photo_is_upright_scaled_and_says_nothing(format, mode):
    photo = Image.new("RGB", (2600, 260), "black")
    photo.paste("white", (0, 0, 1300, 260))
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "secret class"})
    jpeg = to_jpeg(encoded(photo.convert(mode), format, exif=exif, comment="secret class"))
    assert b"secret" not in jpeg
    image = opened(jpeg)
    assert (image.format, image.size) == ("JPEG", (128, 1280))
    assert (image.getpixel((64, 9)), image.getpixel((64, 1270))) == ((255,) * 3, (0,) * 3)


@pytest.mark.parametrize(
    ("data", "grey"),
    [
        (encoded(Image.new("RGBA", (8, 8), (0, 0, 0, 0))), 255),
        (encoded(Image.new("P", (8, 8), 0), "GIF", transparency=0), 255),
        (encoded(Image.fromarray(np.full((8, 8), 128 * 257, np.uint16))), 128),
        (encoded(Image.new("CMYK", (8, 8), (0, 0, 0, 127)), "JPEG"), 128),
        (encoded(Image.new("1", (8, 8), 1), "BMP"), 255),
    ],
    ids=["transparent", "GIF", "16-bit", "CMYK", "1-bit"],
)
def test_any_kind_of_pixel_keeps_its_look(data, grey):
    assert opened(to_jpeg(data)).getpixel((4, 4)) == pytest.approx((grey,) * 3, abs=2)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_rotation_tag_is_followed(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    corners = Image.fromarray(np.array([[0, 80], [160, 240]], np.uint8)).resize((32, 16), 0)
    data = encoded(corners, exif=exif)
    expected = np.asarray(ImageOps.exif_transpose(opened(data)), int)
    np.testing.assert_allclose(np.asarray(opened(to_jpeg(data)).convert("L")), expected, atol=3)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP"])
def test_a_damaged_image_is_read_or_refused_and_never_crashes(format, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PIXELS", 10**5)
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "note", 0x011A: 72.0})
    whole = np.frombuffer(encoded(Image.new("RGB", (8, 8)), format, exif=exif), np.uint8)
    rng = np.random.default_rng(0)
    for _ in range(200):
        damaged = whole.copy()
        damaged[rng.integers(0, min(150, len(whole)), 2)] = rng.integers(0, 14, 2)
        with suppress(InputError):
            assert opened(to_jpeg(damaged.tobytes())).format == "JPEG"


def test_a_whole_path_is_not_mistaken_for_the_end_of_a_longer_one():
    files = [Member(PurePosixPath(name), 1, bytes) for name in ("a.jpg", "old/a.jpg", "old/b.png")]
    names = ImageNames(files)
    cells = ("a.jpg", r"C:\Photos\OLD\a.jpg", "b", "a", "c.jpg")
    assert [names.matches(cell) for cell in cells] == [
        files[:1],
        files[1:2],
        files[2:],
        files[:2],
        [],
    ]
