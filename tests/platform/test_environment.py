"""Settings as people type them, and the probe that says whether the machine can work."""

import os
import runpy
import shutil
import string
from unittest import mock
from urllib.parse import quote

import pytest
from django.core.cache import cache
from django.core.files.storage import default_storage
from hypothesis import example, given
from hypothesis import strategies as st

from flockstep.errors import InputError
from flockstep_platform import settings as module
from flockstep_platform.serving.proxies import behind


def settings_with(**variables):
    """Reading them connects to nothing."""
    with mock.patch.dict(os.environ, variables):
        return runpy.run_path(module.__file__)


@given(st.text("/?#@:[]!$&*+ éa1", min_size=1, max_size=12))
@example("123/abc")
@example(string.punctuation.replace("%", ""))
def test_a_password_is_read_as_typed_or_as_escaped(password):
    for written in (password, quote(password, safe="")):
        found = settings_with(
            FLOCKSTEP_SMTP_URL=f"smtp://me@example.org:{written}@localhost:2525",
            DATABASE_URL=f"postgresql://me:{written}@localhost/db?application_name=a@b",
        )
        mail = [found[f"EMAIL_{part}"] for part in ("HOST_USER", "HOST_PASSWORD", "HOST", "PORT")]
        assert mail == ["me@example.org", password, "localhost", 2525]
        database = [found["DATABASES"]["default"][part] for part in ("PASSWORD", "HOST", "NAME")]
        assert database == [password, "localhost", "db"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FLOCKSTEP_SMTP_URL", "smtp://me:hunter2"),
        ("FLOCKSTEP_SMTP_URL", "me:hunter2@localhost"),
        ("DATABASE_URL", "postgresql://me:hunter2/db"),
        ("DATABASE_URL", "postgresql://me:hunter2@[localhost/db"),
        ("FLOCKSTEP_URL", "https://me:hunter2@localhost"),
        ("FLOCKSTEP_URL", "https://localhost/hunter2"),
        ("FLOCKSTEP_URL", "https://"),
        ("AWS_ENDPOINT_URL", "me:hunter2@localhost"),
        ("FLOCKSTEP_TRUSTED_PROXY", "proxy.local"),
        ("FLOCKSTEP_LEASE_SECONDS", "30s"),
        ("FLOCKSTEP_LEASE_SECONDS", "0"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not(name, value):
    with pytest.raises(InputError, match=f"^{name} must") as refusal:
        settings_with(**{name: value}, FLOCKSTEP_S3_BUCKET="bucket")
    assert "hunter2" not in str(refusal.value) and refusal.value.__context__ is None


@pytest.mark.parametrize(
    ("proxy", "sender", "is_trusted"),
    [
        ("", "127.0.0.1", False),
        ("127.0.0.1", "127.0.0.1", True),
        ("127.0.0.1", "127.0.0.2", False),
        ("127.0.0.0/24", "127.0.0.2", True),
        ("127.0.0.0/24", "127.0.1.2", False),
        ("127.0.0.0/24, ::1", "::1", True),
        ("*", "127.0.1.2", True),
        ("*", "::1", True),
    ],
)
def test_only_a_trusted_proxy_names_the_client(proxy, sender, is_trusted):
    proxies = settings_with(FLOCKSTEP_TRUSTED_PROXY=proxy)["TRUSTED_PROXIES"]
    app = behind(proxies, lambda environ, start_response: environ)
    seen = app({"REMOTE_ADDR": sender, "HTTP_X_FORWARDED_FOR": "127.8.8.8, 127.9.9.9"}, None)
    assert seen["REMOTE_ADDR"] == ("127.9.9.9" if is_trusted else sender)
    assert ("HTTP_X_FORWARDED_FOR" in seen) is is_trusted


def test_a_full_disk_is_not_ready(db, client, monkeypatch):
    cache.clear()
    assert client.get("/ready").status_code == 200
    assert default_storage.listdir("probe") == ([], [])
    full = shutil.disk_usage(".")._replace(free=4096)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: full)
    ready = client.get("/ready")
    assert (ready.status_code, ready.json()) == (503, {"database": True, "storage": False})
