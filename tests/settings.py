"""The real settings, in a home that is thrown away."""

import atexit
import os
import shutil
import tempfile

os.environ["FLOCKSTEP_HOME"] = tempfile.mkdtemp(prefix="flockstep-test-")
os.environ.pop("FLOCKSTEP_URL", None)
atexit.register(shutil.rmtree, os.environ["FLOCKSTEP_HOME"], ignore_errors=True)

from flockstep_platform.settings import *  # noqa: E402, F403
from flockstep_platform.settings import DATABASE_URL, DATABASES, HOME  # noqa: E402

# A file, not memory: threads must contend for it as they do in production.
if not DATABASE_URL:
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every test client would list all static files first
