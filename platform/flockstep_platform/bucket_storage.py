"""Django's storage in an S3 bucket, failing as a folder does: boto's errors are not OSErrors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage

from flockstep_platform.errors import StorageError


@contextmanager
def _failing_to(action: str) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        raise StorageError(action, f"S3 answered “{error.response['Error']['Message']}”") from error
    except BotoCoreError as error:  # its text has addresses, which members need not see
        raise StorageError(action, f"S3 is out of reach ({type(error).__name__})") from error


class BucketStorage(S3Storage):  # type: ignore[misc]
    @_failing_to("store a file")
    def save(self, *args: Any, **options: Any) -> Any:
        return super().save(*args, **options)

    @_failing_to("read a file")
    def open(self, *args: Any, **options: Any) -> Any:
        return super().open(*args, **options)

    @_failing_to("delete a file")
    def delete(self, name: str) -> None:
        super().delete(name)

    @_failing_to("list the files")
    def listdir(self, name: str) -> Any:
        return super().listdir(name)
