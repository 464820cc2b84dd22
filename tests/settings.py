"""The real settings, in a home that is thrown away.

With FLOCKSTEP_TEST_DATABASE=postgresql, on a PostgreSQL that is thrown away too.
"""

import atexit
import gc
import os
import shutil
import tempfile
from pathlib import Path

from tests.support import server

MEMORY = Path("/dev/shm")

# Every stored file and every commit waits until the disk has it, unless the disk is memory.
if MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 2 * 1024**3:
    tempfile.tempdir = os.environ.setdefault("TMPDIR", str(MEMORY))
gc.set_threshold(200_000)  # as commands do: or it keeps walking all that the libraries have made
server.forget_deployment()
os.environ["FLOCKSTEP_HOME"] = tempfile.mkdtemp(prefix="flockstep-test-")
atexit.register(shutil.rmtree, os.environ["FLOCKSTEP_HOME"], ignore_errors=True)
# These models are large and slow, so only the tests of them turn them on.
os.environ["FLOCKSTEP_ENTAILMENT_MODEL"] = os.environ["FLOCKSTEP_CAPTION_MODEL"] = "none"
if "PYTEST_XDIST_WORKER" in os.environ:  # the cores are taken, and idle OpenMP threads spin
    os.environ.setdefault("OMP_NUM_THREADS", "1")
if server.ON_POSTGRES:
    os.environ["DATABASE_URL"] = server.shared_postgres().url()

from flockstep_platform.settings import *  # noqa: E402, F403
from flockstep_platform.settings import DATABASES, HOME  # noqa: E402

if server.ON_POSTGRES:
    del os.environ["DATABASE_URL"]  # each home that a test makes gets a database of its own
else:  # a file, not memory: threads must contend for it as they do in production
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every test client would list all static files first
