"""A bucket that fails, or changes, between two requests."""

import tracemalloc
import zipfile

import pytest
from django.core.cache import cache
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from flockstep_platform.backups.archive import _add_new_files
from flockstep_platform.errors import StorageError
from tests.platform.test_environment import settings_with
from tests.support.s3 import BUCKET, S3


@pytest.fixture(scope="module")
def running():
    with S3() as s3:
        yield s3


@pytest.fixture
def s3(running, settings, monkeypatch):
    """It is this process's storage."""
    for name, value in running.settings.items():
        monkeypatch.setenv(name, value)
    settings.STORAGES = settings_with()["STORAGES"]
    default_storage.save("uploads/kept", ContentFile(b"kept"))
    return running


def before(operation, action):
    default_storage.connection.meta.client.meta.events.register(
        f"before-parameter-build.s3.{operation}", lambda params, **_: action(params)
    )


@pytest.mark.parametrize(
    ("operation", "method"),
    [("GetObject", "open"), *(("HeadObject", method) for method in ("open", "exists", "size"))],
)
def test_a_refusal_at_any_step_is_a_storage_error(s3, operation, method):
    before(operation, lambda params: params.update(IfMatch='"another file"'))
    with pytest.raises(StorageError, match=r"Could not .* a file: S3"):
        getattr(default_storage, method)("uploads/kept")


def test_a_file_that_goes_in_mid_backup_is_left_out(s3, tmp_path):
    default_storage.save("uploads/finished", ContentFile(b"finished"))
    before("GetObject", lambda _: s3.client.delete_object(Bucket=BUCKET, Key="uploads/finished"))
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as archive:
        _add_new_files(archive)
        files = {name: archive.read(name) for name in archive.namelist()}
    assert files == {"files/uploads/kept": b"kept"}


def test_a_large_file_is_not_held_in_memory(s3):
    size = 20 * 1024**2
    default_storage.save("large", ContentFile(bytes(size)))
    tracemalloc.start()
    try:
        with default_storage.open("large") as file:
            assert sum(map(len, file.chunks())) == size
            ours = tracemalloc.take_snapshot().filter_traces(
                [tracemalloc.Filter(True, "*/tempfile.py")]
            )
    finally:
        tracemalloc.stop()
    assert sum(trace.size for trace in ours.traces) < size / 10


def test_a_bucket_that_takes_no_files_is_not_ready(s3, db, client):
    cache.clear()
    with s3.refusing_writes():
        assert client.get("/ready").json() == {"database": True, "storage": False}
    assert client.get("/ready").status_code == 200
