"""Django's storage in an S3 bucket. boto's errors become OSErrors, as a folder's would be."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.exceptions import BotoCoreError, ClientError
from s3transfer.exceptions import RetriesExceededError, S3DownloadFailedError
from storages.backends.s3 import S3Storage

from flockstep_platform.errors import StorageError


@contextmanager
def _failing_to(action: str) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        answer = error.response.get("Error", {})
        if answer.get("Code") in ("404", "NoSuchKey"):
            raise FileNotFoundError(f"Could not {action}: it does not exist.") from error
        cause = answer.get("Message") or answer.get("Code")
        raise StorageError(action, f"S3 answered “{cause}”") from error
    except (Boto3Error, BotoCoreError, RetriesExceededError, S3DownloadFailedError) as error:
        # The error's text contains internal URLs, so only its type is shown.
        raise StorageError(action, f"S3 is out of reach ({type(error).__name__})") from error


class BucketStorage(S3Storage):  # type: ignore[misc]
    @_failing_to("store a file")
    def save(self, *args: Any, **options: Any) -> Any:
        return super().save(*args, **options)

    @_failing_to("read a file")
    def open(self, *args: Any, **options: Any) -> Any:
        """Download the file now, so that a later deletion can't break an open file."""
        return super().open(*args, **options).open()

    @_failing_to("look for a file")
    def exists(self, name: str) -> Any:
        return super().exists(name)

    @_failing_to("look for a file")
    def size(self, name: str) -> Any:
        return super().size(name)

    @_failing_to("delete a file")
    def delete(self, name: str) -> None:
        super().delete(name)

    @_failing_to("list the files")
    def listdir(self, name: str) -> Any:
        return super().listdir(name)
