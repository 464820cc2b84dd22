"""Find out whether a feature reads labels, without showing it any."""

from typing import Any, NoReturn

PROTOCOLS = (
    "getattribute getitem iter len contains array bool float int index call reduce_ex repr neg "
    "abs invert eq ne lt le gt ge add sub mul truediv floordiv mod pow and or matmul "
    "radd rsub rmul rtruediv rfloordiv rmod rpow rand ror rmatmul"
)


class LabelsRead(BaseException):
    """Not an `Exception`, so that a library's `except Exception` doesn't catch it."""


class Tripwire:
    """A placeholder for `y`. It can be passed around, but any real use raises `LabelsRead`."""

    tripped = False


def _trip(*arguments: Any, **options: Any) -> NoReturn:
    Tripwire.tripped = True
    raise LabelsRead


for _protocol in PROTOCOLS.split():
    setattr(Tripwire, f"__{_protocol}__", _trip)
