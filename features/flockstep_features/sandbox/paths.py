"""The folders that confined code may read: Python's libraries and the contributor's kit."""

import os
import site
import sys
import sysconfig
import zoneinfo
from pathlib import Path

import flockstep
from flockstep_features.sandbox.errors import ConfinementUnavailable

# The dynamic loader's index, and what numerical libraries read to count cores and memory.
SYSTEM_PATHS = ("/etc/ld.so.cache", "/sys/devices/system/cpu", "/sys/fs/cgroup", "/dev/urandom")


def package_folders() -> list[str]:
    """Where packages are installed. An editable install's checkout is not among them."""
    installed = {*site.getsitepackages(), site.getusersitepackages()}
    return [
        entry
        for entry in sys.path
        if entry in installed or Path(entry).name in ("site-packages", "dist-packages")
    ]


def python_paths() -> list[str]:
    """The readable paths that exist on every operating system."""
    return _existing(
        sysconfig.get_path("stdlib"),
        sysconfig.get_config_var("DESTSHARED"),
        sysconfig.get_config_var("LIBDIR"),
        *package_folders(),
        *flockstep.__path__,
        *zoneinfo.TZPATH,
    )


def readable_paths(private: list[Path]) -> list[str]:
    """All paths that confined code may read. Raises if one contains a `private` folder."""
    paths = _existing(*python_paths(), *_c_library_folders(), *SYSTEM_PATHS)
    for folder in private:
        for path in paths:
            if folder.resolve().is_relative_to(path):
                raise ConfinementUnavailable(
                    f"{folder} lies within {path}, which features must be able to read. Keep "
                    "FLOCKSTEP_HOME and the working directory outside Python's libraries."
                )
    return paths


def _existing(*paths: str | None) -> list[str]:
    return sorted({os.path.realpath(path) for path in paths if path and os.access(path, os.F_OK)})


def _c_library_folders() -> set[str]:
    mapped = (Path(line.split()[-1]) for line in Path("/proc/self/maps").read_text().splitlines())
    return {str(path.parent) for path in mapped if path.name.startswith(("libc.so", "libc-"))}
