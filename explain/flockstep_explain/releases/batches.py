"""The job that predicts an uploaded file."""

import tempfile
from pathlib import Path

from flockstep.errors import InputError
from flockstep.predicting.predictions import predict
from flockstep.predicting.reading import read_rows
from flockstep.tables.schema import ReadOptions
from flockstep_explain.releases.models import Batch
from flockstep_explain.releases.predicting import as_input_errors, confined
from flockstep_explain.releases.services import FOR_REVIEWERS, may_use
from flockstep_platform.jobs.run import Run
from flockstep_platform.storage.files import copy_to, save_frame


def predict_batch(run: Run, *, batch: str, options: dict[str, str], reasons: int) -> None:
    """An error may quote the rows, so it is stored in the batch, which only its sender sees."""
    sent = Batch.objects.select_related("release__project").filter(pk=batch).first()
    if sent is None:
        raise InputError("The file is no longer kept. Send it again.")
    if not may_use(sent.user, sent.fit):
        raise InputError(FOR_REVIEWERS)
    folder = sent.fit.runnable()
    run.progress(0.1, "Reading the rows")
    try:
        with tempfile.TemporaryDirectory() as scratch, as_input_errors():
            path = copy_to(Path(scratch, "rows"), sent.rows_file)
            related = {
                name: copy_to(Path(scratch, Path(file).name), file)
                for name, file in sent.related_files.items()
            }
            rows = read_rows(path, related, folder.manifest, ReadOptions(**options))
            run.progress(0.4, "Running the features and the model")
            predicted = predict(
                folder, rows.table, rows.related, run=confined(folder), reasons=reasons
            )
        frame = rows.beside(predicted.frame())
        sent.predictions_file = save_frame(f"{sent.release.project.folder}/batches", frame)
        sent.notes = [*rows.notes, *predicted.notes, *sent.fit.notes]
    except InputError as error:
        sent.error = str(error).replace("\0", "")
    with run.fenced():
        sent.save(update_fields=["predictions_file", "notes", "error"])
        run.done()
    sent.delete_sent_files()
