import zipfile

import pandas as pd
import pytest


@pytest.fixture
def saved(tmp_path):
    """Save text, bytes, a frame, or a ZIP of {name: content}. The file has no extension."""

    def save(content):
        path = tmp_path / "upload"
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, data in content.items():
                    archive.writestr(name, data)
        elif isinstance(content, pd.DataFrame):
            content.to_csv(path, index=False)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
