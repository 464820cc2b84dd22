"""Embed new rows' pictures, for the features that read their embeddings."""

import pandas as pd

from flockstep.embedding import as_cells, embedding_name, image_vectors
from flockstep.errors import ModelUnavailable, ReleaseError
from flockstep.release.manifest import Manifest


def add_embeddings(rows: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    for column, model in manifest.embeddings.items():
        pictures = rows[column].dropna()
        try:
            cells = list(as_cells(image_vectors(pictures, model))) if len(pictures) else []
        except ImportError as error:
            raise ReleaseError(
                f"This release embeds “{column}”, which needs {error.name}. Install its "
                "requirements.txt."
            ) from error
        # AttributeError: a cell holds a number, not a picture
        except (ModelUnavailable, OSError, AttributeError) as error:
            raise ReleaseError(f"“{column}” can't be embedded. {error}") from error
        embedded = pd.Series(cells, pictures.index, dtype="str").reindex(rows.index)
        rows = rows.assign(**{embedding_name(column): embedded})
    return rows
