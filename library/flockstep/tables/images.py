"""Convert pictures to what participants see: upright, downscaled JPEGs with no metadata."""

import hashlib
import tempfile
import warnings
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps
from pillow_heif import register_heif_opener

from flockstep.errors import InputError
from flockstep.tables import limits
from flockstep.tables.archives import Member

MAX_SIDE = 1280
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF", "HEIF", "PPM")
_WHITES = (1, 255, 4095, 65535)
_MAY_BE_DEEP = (".png", ".tif", ".tiff", ".pgm")

register_heif_opener()
warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # we have a limit of our own


class ImageStore:
    """Converted pictures, kept in a temporary file so that memory does not grow with them."""

    def __init__(self, white: int) -> None:
        self._white = white
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._places: dict[str, tuple[int, int]] = {}
        self._lock = Lock()
        weakref.finalize(self, self._file.close)

    def __iter__(self) -> Iterator[tuple[str, bytes]]:
        """Sorted by name, which is a hash, so that the order of storing can't leak the class."""
        for name, (start, size) in sorted(self._places.items()):
            self._file.seek(start)
            yield name, self._file.read(size)

    def add_all(
        self, members: list[Member], progress: Callable[[float], None]
    ) -> list[str | InputError]:
        """For each file, its new name (a hash, which copies share) or why it is unusable."""
        results = []
        with ThreadPoolExecutor(limits.THREADS) as pool:
            for result in pool.map(self._add, members):
                results.append(result)
                progress(len(results) / len(members))
        return results

    def _add(self, member: Member) -> str | InputError:
        try:
            jpeg = to_jpeg(member.read(limits.MAX_ITEM_BYTES), self._white)
        except InputError as error:
            return InputError(str(error))  # without the traceback, which holds the file's bytes
        name = hashlib.sha256(jpeg).hexdigest()[:24] + ".jpg"
        with self._lock:
            if name not in self._places:
                self._places[name] = (self._file.tell(), len(jpeg))
                self._file.write(jpeg)
        return name


def white_of(members: list[Member]) -> int:
    """The pixel value that counts as white in all the 16-bit greyscale pictures.

    They share one value, so that a dark picture stays darker than the rest.

    Cameras and scanners often fill only 8 or 12 of the 16 bits.
    """

    def needed(member: Member) -> int:
        with suppress(Exception):  # `to_jpeg` says what is wrong with it
            data = BytesIO(member.read(limits.MAX_ITEM_BYTES))
            with Image.open(data, formats=_FORMATS) as image:
                if _is_deep(image) and image.width * image.height <= limits.MAX_PIXELS:
                    return _least_white(_levels(image))
        return 0

    with ThreadPoolExecutor(limits.THREADS) as pool:
        whites = pool.map(needed, (m for m in members if m.suffix in _MAY_BE_DEEP))
        return max(whites, default=0) or _WHITES[-1]


def to_jpeg(data: bytes, white: int = 0) -> bytes:
    """`white` is from `white_of`. With 0, as in older projects, each picture gets its own."""
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as source:
            if source.width * source.height > limits.MAX_PIXELS:
                raise Image.DecompressionBombError
            scale = min(1, MAX_SIDE / max(source.size))
            source.draft("RGB", (int(source.width * scale) or 1, int(source.height * scale) or 1))
            image = _as_rgb(source, white)
            image.thumbnail((MAX_SIDE, MAX_SIDE))
            # exif_transpose fails on faulty tags, so only the orientation is left for it.
            orientation = source.getexif().get(ExifTags.Base.Orientation, 1)
            image.info.clear()
            image.getexif()[ExifTags.Base.Orientation] = orientation
            ImageOps.exif_transpose(image, in_place=True)
            image.save(output := BytesIO(), "JPEG", quality=88)
    except Image.DecompressionBombError:
        raise InputError(f"more than {limits.MAX_PIXELS // 10**6} megapixels") from None
    except Exception:  # Pillow's decoders raise errors of many types on damaged files
        raise InputError("damaged, or not JPEG, PNG, GIF, WebP, BMP, TIFF, AVIF or HEIC") from None
    return output.getvalue()


def _is_deep(image: Image.Image) -> bool:
    return image.mode.startswith(("I", "F"))


def _levels(image: Image.Image) -> NDArray[np.float32]:
    return np.nan_to_num(np.asarray(image, dtype=np.float32)).clip(0)


def _least_white(levels: NDArray[np.float32]) -> int:
    return next((top for top in _WHITES if levels.max() <= top), _WHITES[-1])


def _as_rgb(image: Image.Image, white: int) -> Image.Image:
    """Pillow's own conversion clips 16-bit greys, and shows whatever lies under transparency."""
    image.load()
    if _is_deep(image):
        levels = _levels(image)
        white = white or _least_white(levels)
        plain = Image.fromarray((levels * (255 / white)).clip(0, 255).round().astype(np.uint8))
    elif image.has_transparency_data:
        plain = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    else:
        return image if image.mode == "RGB" else image.convert("RGB")
    return plain.convert("RGB")
