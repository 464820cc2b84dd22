"""Adding reasons from a file to a round's board, and taking them off again."""

import hashlib
from functools import cache

from django.core.files.uploadedfile import UploadedFile
from django.db.models import F

from flockstep.errors import InputError
from flockstep.tables.limits import check_bytes
from flockstep.tables.schema import ReadOptions
from flockstep_crowd.board.direction import HIGHER, LOWER
from flockstep_crowd.locks import changing
from flockstep_crowd.methods.language.phrases import Remark, split_reason
from flockstep_crowd.models import ImportedReason, Phrase, ReasonFile, Round
from flockstep_crowd.studies.notations import known_names
from flockstep_platform.web.uploads import on_disk


def import_reasons(
    *, round: Round, file: "UploadedFile[bytes]", text: str = "", **reading: str
) -> ReasonFile:
    """The whole file is imported, or none of it. Its phrases wait for the next grouping."""
    from flockstep_crowd.board.reason_files import MAX_BYTES, read_reasons  # slow to import

    project = round.study.project
    if round.study.status == round.study.Status.FINISHED:
        raise InputError("This study is finished. Reopen it to import reasons.")
    check_bytes("The file", file.size or 0, MAX_BYTES)
    classes = {names[0]: names for names in known_names(project)}
    with on_disk(file) as path:
        written = read_reasons(
            path, ReadOptions.among(reading), text=text, classes=classes or {HIGHER: [], LOWER: []}
        )

    @cache
    def remarks(reason: str, item_class: str) -> list[Remark]:
        return split_reason(
            reason,
            class_names=[name for names in classes.values() for name in names],
            target=project.target,
            chosen_class=classes.get(item_class, ()),
        )

    split = [remarks(one.text, one.item_class) for one in written]
    digest = hashlib.sha256(repr(written).encode()).hexdigest()
    with changing(round.study):
        if earlier := round.reason_files.filter(digest=digest).first():
            raise InputError(f"These reasons are on the board already, from “{earlier}”.")
        record = round.reason_files.create(name=file.name or "reasons", digest=digest)
        reasons = ImportedReason.objects.bulk_create(
            ImportedReason(file=record, **vars(one)) for one in written
        )
        Phrase.objects.bulk_create(
            Phrase(round=round, imported=reason, **vars(remark))
            for reason, own in zip(reasons, split, strict=True)
            for remark in own
        )
    return record


def remove_import(*, round: Round, file_id: int) -> None:
    """Its phrases go too. A question that was asked from them stays."""
    with changing(round.study):
        if not round.reason_files.filter(pk=file_id).delete()[0]:
            raise InputError("That file is no longer on the board.")
        Round.objects.filter(pk=round.pk).update(edits=F("edits") + 1)
