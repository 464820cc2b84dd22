"""Any upload as a table: a file, class folders of images or texts, or a table with its images."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import pandas as pd

from flockstep.errors import InputError
from flockstep.tables import limits
from flockstep.tables.archives import Member, find_table, is_archive, open_archive
from flockstep.tables.columns import Table
from flockstep.tables.formats import decode, read_cells
from flockstep.tables.image_names import IMAGE_SUFFIXES, ImageNames, images_among
from flockstep.tables.kinds import kind_of
from flockstep.tables.reading import (
    NO_FORMATS,
    NO_TYPES,
    by_real_name,
    fold,
    parse_table,
    table_bytes,
)
from flockstep.tables.schema import AmbiguityError, Format, Formats, Kind, ReadOptions
from flockstep.tables.wording import count, quote, some, spell

CLASS_COLUMN = "label"
_TEXTS = {".txt", ".md"}
_SPLIT = re.compile(r"(?<![a-z])(train(ing)?|val(id(ation)?)?|test(ing)?|dev|pred)(set)?(?![a-z])")

Skipped = defaultdict[str, list[object]]  # the files left out, by cause
Progress = Callable[[float], None]  # called with the fraction that is done


def unheeded(share: float) -> None:
    pass


@dataclass(frozen=True)
class Contents:
    table: Table
    kinds: dict[str, Kind]
    item: str = ""  # the column of images, or of texts from files
    images: Iterable[tuple[str, bytes]] = ()
    originals: tuple[tuple[str, str], ...] = ()  # each image's opaque name, and its file's path


def read_upload(
    path: Path,
    options: ReadOptions,
    *,
    target: str,
    convert: bool,
    progress: Progress = unheeded,
    types: Mapping[str, Kind] = NO_TYPES,
    formats: Formats = NO_FORMATS,
    limit: int | None = None,
) -> Contents:
    """Class folders' names go in the column `target`. Without `convert`, no image is opened."""
    converting, limit = progress if convert else None, limits.table_limit(limit)
    upload = _read(path, options, types, formats, target=target, converting=converting, limit=limit)
    chosen = by_real_name(types, upload.kinds)
    for name, kind in chosen.items():
        if kind is Kind.IMAGE and upload.kinds[name] is not kind:
            raise InputError(
                f"{quote(name)} should name images. Upload the table in a ZIP, together with them."
            )
        if name == upload.item and upload.kinds[name] is Kind.IMAGE and kind is not Kind.IMAGE:
            raise InputError(f"{quote(name)} holds the images of the class folders.")
    return replace(upload, kinds=upload.kinds | chosen)


def _read(
    path: Path,
    options: ReadOptions,
    types: Mapping[str, Kind],
    formats: Formats,
    *,
    target: str,
    converting: Progress | None,
    limit: int,
) -> Contents:
    if not is_archive(path):
        content = read_cells(table_bytes(path, limit), options, limit)
        return _contents(parse_table(content, options, types, formats))
    skipped: Skipped = defaultdict(list)
    with open_archive(path) as members:
        pictures = images_among(members)
        if found := find_table(members):
            content = read_cells(found.read(limit), options, limit)
            table = parse_table(content, options, types, formats)
            chosen = by_real_name(types, table.frame.columns)
            naming = [name for name, kind in chosen.items() if kind is Kind.IMAGE]
            naming = naming or [name for name in table.frame.columns if name not in chosen]
            item, files = _named_images(table.frame[naming], pictures, skipped)
            if item:
                return _with_images(table, item, files, skipped, converting, formats)
            if target in table.frame or len(set(_labels(pictures).values())) < 2:
                skipped["not named in the table"] += [m.path for m in members if m is not found]
                return _contents(_noted(table, skipped))
        texts = [member for member in members if member.suffix in _TEXTS]
        kind = Kind.IMAGE if len(pictures) >= len(texts) else Kind.TEXT
        labels = _labels(pictures if kind is Kind.IMAGE else texts)
        if not labels:
            raise InputError(
                "There is no table inside, and no folder for each class that holds its images "
                "(JPEG, PNG, GIF, WebP, BMP, TIFF, AVIF or HEIC) or its texts (.txt)."
            )
        if kind is Kind.TEXT:
            limits.check_unpacked(sum(member.size for member in labels), limit)
        others = [member.path for member in members if member not in labels]
        skipped[f"no {kind.value} in a class folder"] += others
        item = kind.value if fold(target) != kind.value else "item"
        cells = [_text(m, options, skipped) if kind is Kind.TEXT else m.path.name for m in labels]
        frame = pd.DataFrame({item: cells, target: list(labels.values())}, dtype="str")
        table = Table(frame, formats=dict.fromkeys([item, target], Format(unit="", verbatim=True)))
        if kind is Kind.TEXT:
            return _contents(_noted(_shuffled(table, item), skipped), item, kind)
        return _with_images(table, item, list(labels), skipped, converting, formats)


def _contents(table: Table, item: str = "", kind: Kind = Kind.IMAGE) -> Contents:
    frame = table.frame
    return Contents(
        table, {n: kind if n == item else kind_of(frame[n]) for n in frame.columns}, item
    )


def _labels(members: list[Member]) -> dict[Member, str]:
    """Each file's class: its top folder, ignoring wrapper folders and splits such as train/."""
    depth = 0
    while True:
        labels = {m: m.path.parts[depth] for m in members if len(m.path.parts) > depth + 1}
        names = set(labels.values())
        wraps = len(names) == 1 and any(len(m.path.parts) > depth + 2 for m in labels)
        if not names or not (wraps or all(_SPLIT.search(name.lower()) for name in names)):
            return {member: name.strip() for member, name in labels.items()}
        depth += 1


def _text(member: Member, options: ReadOptions, skipped: Skipped) -> str | None:
    try:
        text = decode(member.read(limits.MAX_ITEM_BYTES), options.encoding).strip()
    except AmbiguityError as error:
        raise AmbiguityError(f"{quote(member.path)}: {error}", error.option) from None
    if not text:
        skipped["empty"].append(member.path)
    return text or None


def _named_images(
    frame: pd.DataFrame, pictures: list[Member], skipped: Skipped
) -> tuple[str, list[Member | None]]:
    """The column that names the most pictures, by path, file name or stem, and each row's file."""
    matches = ImageNames(pictures).matches

    def score(name: str) -> int:
        """How many cells name a picture. Matches by stem alone count only if most cells match."""
        top = frame[name].dropna().head(500).unique()
        hits = [cell for cell in top if matches(cell)]
        are_files = any(
            PurePosixPath(spell(cell)).suffix.lower() in IMAGE_SUFFIXES for cell in hits
        )
        return len(hits) + are_files if are_files or len(hits) > max(2, len(top) / 2) else 0

    if not pictures or frame.empty or not score(item := max(frame.columns, key=score)):
        return "", []
    files: list[Member | None] = []
    for cell in frame[item]:
        found = matches(cell)
        if len(found) > 1:
            raise InputError(
                f"In the column {quote(item)}, {quote(cell)} could be any of "
                f"{some([member.path for member in found])}. Write its folder too."
            )
        if not found and pd.notna(cell):
            skipped["named in the table but not found"].append(cell)
        files.append(found[0] if found else None)
    named = set(files)
    skipped["not named in the table"] += [m.path for m in pictures if m not in named]
    return item, files


def _with_images(
    table: Table,
    item: str,
    files: list[Member | None],
    skipped: Skipped,
    converting: Progress | None,
    formats: Formats,
) -> Contents:
    if converting is None:
        return _contents(_noted(table, skipped), item)
    from flockstep.tables.images import ImageStore, white_of

    members = [member for member in dict.fromkeys(files) if member]
    first = by_real_name(formats, [item]).get(item) or Format(unit="", white=white_of(members))
    store, names = ImageStore(first.white), {}
    table = replace(table, formats=table.formats | {item: first})
    for member, result in zip(members, store.add_all(members, converting), strict=True):
        if isinstance(result, str):
            names[member] = result
        else:
            skipped[str(result).rstrip(".")].append(member.path)
    if not names:
        raise InputError(f"No image can be used. {' '.join(_noted(table, skipped).notes)}")
    column = pd.Series([names.get(member) if member else None for member in files], dtype="str")
    table = _shuffled(replace(table, frame=table.frame.assign(**{item: column})), item)
    originals = tuple((name, str(member.path)) for member, name in names.items())
    return replace(_contents(_noted(table, skipped), item), images=store, originals=originals)


def _shuffled(table: Table, item: str) -> Table:
    """Sort the rows by a hash of their item, so that their order can't leak the class.

    In a table of only items and labels, rows without an item are dropped.
    """
    frame = table.frame if table.frame.shape[1] > 2 else table.frame.dropna(subset=item)
    keys = [hashlib.sha256(str(cell).encode()).digest() for cell in frame[item]]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return replace(table, frame=frame.iloc[order].reset_index(drop=True))


def _noted(table: Table, skipped: Skipped) -> Table:
    notes = [
        f"Skipped {count(len(paths), 'file')} ({cause}): {some(paths, 20)}."
        for cause, paths in skipped.items()
        if paths
    ]
    return replace(table, notes=(*table.notes, *notes))
