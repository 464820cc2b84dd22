"""The job that predicts an uploaded file."""

import shutil
import tempfile
from pathlib import Path

from django.core.files.storage import default_storage

from flockstep.release.folder import Folder
from flockstep_explain.releases.models import Batch
from flockstep_explain.releases.predicting import as_input_errors, confined, predict
from flockstep_explain.releases.reading import read_rows
from flockstep_platform.errors import InputError
from flockstep_platform.jobs.run import Run
from flockstep_platform.storage import save_frame
from flockstep_platform.tables.schema import ReadOptions


def predict_batch(run: Run, *, batch: str, options: dict[str, str], reasons: int) -> None:
    """A job's message is shown to the whole team, so one that quotes the rows goes to the batch."""
    sent = Batch.objects.select_related("release__project").filter(pk=batch).first()
    if sent is None:
        raise InputError("The file is no longer kept. Send it again.")
    folder = Folder(sent.release.open_folder())
    run.progress(0.1, "Reading the rows")
    try:
        with tempfile.TemporaryDirectory() as scratch, as_input_errors():
            path = _local_copy(sent.rows_file, scratch)
            related = {name: _local_copy(f, scratch) for name, f in sent.related_files.items()}
            rows = read_rows(path, related, folder.manifest, ReadOptions(**options))
            run.progress(0.4, "Running the features and the model")
            frame = predict(folder, rows, run=confined(folder), reasons=reasons).frame()
        frame = rows.beside(frame)
        sent.predictions_file = save_frame(f"{sent.release.project.folder}/batches", frame)
        sent.notes = list(rows.notes)
    except InputError as error:
        sent.error = str(error).replace("\0", "")
    with run.fenced():
        sent.save(update_fields=["predictions_file", "notes", "error"])
        run.done()
    sent.delete_sent_files()


def _local_copy(name: str, folder: str) -> Path:
    path = Path(folder, Path(name).name)
    with default_storage.open(name) as stored, path.open("wb") as copy:
        shutil.copyfileobj(stored, copy)
    return path
