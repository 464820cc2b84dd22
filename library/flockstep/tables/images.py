"""Pictures as participants see them: upright JPEGs of a modest size that say nothing else."""

import hashlib
import tempfile
import warnings
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from threading import Lock

import numpy as np
from PIL import ExifTags, Image

from flockstep.errors import InputError
from flockstep.tables import limits
from flockstep.tables.archives import Member

MAX_SIDE = 1280
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF", "PPM")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # we have a limit of our own


class ImageStore:
    """Converted pictures, kept in a temporary file so that memory does not grow with them."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._places: dict[str, tuple[int, int]] = {}
        self._lock = Lock()
        weakref.finalize(self, self._file.close)

    def __iter__(self) -> Iterator[tuple[str, bytes]]:
        """In name order, so that not even the order of writing tells the class."""
        for name, (start, size) in sorted(self._places.items()):
            self._file.seek(start)
            yield name, self._file.read(size)

    def add_all(
        self, members: list[Member], progress: Callable[[float], None]
    ) -> list[str | InputError]:
        """For each file its opaque name, which copies share, or why it cannot be used."""
        results = []
        with ThreadPoolExecutor(limits.THREADS) as pool:
            for result in pool.map(self._add, members):
                results.append(result)
                progress(len(results) / len(members))
        return results

    def _add(self, member: Member) -> str | InputError:
        try:
            jpeg = to_jpeg(member.read(limits.MAX_ITEM_BYTES))
        except InputError as error:
            return InputError(str(error))  # without the traceback, which holds the file's bytes
        name = hashlib.sha256(jpeg).hexdigest()[:24] + ".jpg"
        with self._lock:
            if name not in self._places:
                self._places[name] = (self._file.tell(), len(jpeg))
                self._file.write(jpeg)
        return name


def to_jpeg(data: bytes) -> bytes:
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as source:
            if source.width * source.height > limits.MAX_PIXELS:
                raise Image.DecompressionBombError
            scale = min(1, MAX_SIDE / max(source.size))
            source.draft("RGB", (int(source.width * scale) or 1, int(source.height * scale) or 1))
            image = _as_rgb(source)
            image.thumbnail((MAX_SIDE, MAX_SIDE))
            # ImageOps.exif_transpose also rewrites the other tags, and fails on faulty ones.
            if (turn := _TURNS.get(source.getexif().get(ExifTags.Base.Orientation, 1))) is not None:
                image = image.transpose(turn)
            image.info.clear()
            image.save(output := BytesIO(), "JPEG", quality=88)
    except Image.DecompressionBombError:
        raise InputError(f"more than {limits.MAX_PIXELS // 10**6} megapixels") from None
    except Exception:  # Pillow's decoders raise errors of many types on damaged files
        raise InputError("damaged, or not JPEG, PNG, GIF, WebP, BMP, TIFF or AVIF") from None
    return output.getvalue()


def _as_rgb(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips 16-bit greys, and shows whatever lies under transparency."""
    image.load()
    if image.mode.startswith(("I", "F")):
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32)).clip(0)
        white = next((top for top in (1, 255, 4095) if levels.max() <= top), 65535)
        plain = Image.fromarray((levels * (255 / white)).clip(0, 255).round().astype(np.uint8))
    elif image.has_transparency_data:
        plain = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    else:
        return image if image.mode == "RGB" else image.convert("RGB")
    return plain.convert("RGB")
