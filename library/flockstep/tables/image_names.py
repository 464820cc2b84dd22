"""Which of an archive's images a table's cell names."""

from collections import defaultdict

from flockstep.tables.archives import Member
from flockstep.tables.reading import fold
from flockstep.tables.wording import spell

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".gif", ".webp", ".bmp", ".tif", ".tiff"}
IMAGE_SUFFIXES |= {".avif", ".ppm", ".pgm", ".heic"}


def images_among(members: list[Member]) -> list[Member]:
    return [member for member in members if member.suffix in IMAGE_SUFFIXES]


class ImageNames:
    """A cell may hold a path, a file name or a stem. It never leads outside the archive."""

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
        return next((self._known[end] for end in _endings(spell(cell)) if end in self._known), [])


def _endings(path: str) -> list[str]:
    parts = fold(path).replace("\\", "/").split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
