"""Match the cells of a table with the image files in its archive."""

import re
from collections import defaultdict
from urllib.parse import unquote

from flockstep.tables.archives import Member
from flockstep.tables.reading import fold
from flockstep.tables.wording import spell

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".gif", ".webp", ".bmp", ".tif", ".tiff"}
IMAGE_SUFFIXES |= {".avif", ".ppm", ".pgm", ".heic", ".heif"}
# Label Studio puts a random code before an upload's name, and a query before a local file's.
_ADDED = re.compile(r"^.*\?d=|(?<![^/])[0-9a-f]{8}-(?=[^/]+$)")


def images_among(members: list[Member]) -> list[Member]:
    return [member for member in members if member.suffix in IMAGE_SUFFIXES]


class ImageNames:
    """Finds images by path, file name or stem. It matches only files inside the archive."""

    def __init__(self, images: list[Member]) -> None:
        self._known: dict[str, list[Member]] = defaultdict(list)
        for member in images:
            for path in (member.path, member.path.with_suffix("")):
                for ending in _endings(str(path)):
                    self._known[ending].append(member)
        for member in images:  # a whole path is never ambiguous, even if another ends like it
            whole = fold(str(member.path))
            self._known[whole] = [m for m in self._known[whole] if fold(str(m.path)) == whole]

    def matches(self, cell: object) -> list[Member]:
        names = (spell(cell), _ADDED.sub("", unquote(spell(cell))))
        endings = (end for name in names for end in _endings(name))
        return next((self._known[end] for end in endings if end in self._known), [])


def _endings(path: str) -> list[str]:
    parts = fold(path).replace("\\", "/").split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
