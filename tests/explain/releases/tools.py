"""Ways to ask a release for predictions."""

import io
from contextlib import redirect_stdout

import pandas as pd
from django.core.files.storage import default_storage

from flockstep_explain.releases import predict_command


def saved(release, folder):
    path = folder / f"{release.folder_name}.zip"
    with default_storage.open(release.file) as file:
        path.write_bytes(file.read())
    return path


def address(release, rest=""):
    return f"/api/projects/{release.project.slug}/releases/{release.number}/{rest}"


def by_command(path, rows, *options):
    """`rows` are a frame, or the text of a file."""
    data = path.parent / "new.csv"
    data.write_text(rows if isinstance(rows, str) else rows.to_csv(index=False))
    return predicted(path, data, *options)


def predicted(*arguments):
    with redirect_stdout(io.StringIO()) as printed:
        predict_command.main(list(map(str, arguments)))
    return pd.read_csv(io.StringIO(printed.getvalue()))


def by_api(api, release, rows, **options):
    records = rows.astype(object).where(rows.notna(), None).to_dict("records")
    response = api.post(address(release, "predict/"), {"rows": records, **options}, format="json")
    assert response.status_code == 200, response.content
    return response.json()["predictions"]
