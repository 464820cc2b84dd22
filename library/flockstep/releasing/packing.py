"""A release's files, and the ZIP that holds them."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime

import pandas as pd

from flockstep.kit import WHEEL_NAME, build_wheel
from flockstep.release.earlier_rows import EARLIER_ROWS, columns_to_keep
from flockstep.release.folder import MANIFEST, MODEL, SOURCE, STATE
from flockstep.release.manifest import Manifest
from flockstep.releasing.fitting import Model


def release_files(manifest: Manifest, model: Model, table: pd.DataFrame) -> dict[str, str | bytes]:
    """All that predicting needs, by path within the folder. `table` is that of `build_manifest`."""
    pins = [f"{n}=={v}" for n, v in manifest.versions.items() if n not in ("flockstep", "python")]
    files: dict[str, str | bytes] = {
        MANIFEST: json.dumps(asdict(manifest), ensure_ascii=False, indent=1),
        MODEL: model.final.text,
        "requirements.txt": "\n".join([*pins, ""]),
        WHEEL_NAME: build_wheel(),
    }
    if manifest.keeps_earlier_rows:
        files[EARLIER_ROWS] = table[columns_to_keep(manifest)].to_parquet(index=False)
    for fitted in model.features:
        if fitted.frozen:
            files[SOURCE.format(fitted.part.file)] = fitted.frozen.source
            files[STATE.format(fitted.part.file)] = fitted.frozen.state
    return files


def zipped(folder: str, files: Mapping[str, str | bytes], made: datetime) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(f"{folder}/{name}", made.timetuple()[:6])
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
