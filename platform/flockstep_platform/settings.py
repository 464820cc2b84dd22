"""Django's settings. docs/settings.md lists the environment variables."""

import os
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import dj_database_url

from flockstep.errors import InputError
from flockstep_platform.environment import (
    choice_setting,
    count_setting,
    escaped_url,
    networks_setting,
    seconds_setting,
    token_setting,
    url_setting,
)
from flockstep_platform.home import open_home, secret_key

HOME = open_home()
SECRET_KEY = os.environ.get("FLOCKSTEP_SECRET_KEY") or secret_key(HOME)
DEBUG = False

# The address that other people use. `serve` fills it in when it listens on the local network.
_public = url_setting("FLOCKSTEP_URL", ("http", "https"), "https://flockstep.example.org")
PUBLIC_URL = _public.geturl().rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    if not _public.hostname or _public.username or not PUBLIC_URL.endswith(f"//{_public.netloc}"):
        raise InputError("FLOCKSTEP_URL must name a host, with no path and no password.")
    ALLOWED_HOSTS.append(_public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
HTTPS = PUBLIC_URL.startswith("https:")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS
SECURE_HSTS_SECONDS = 180 * 24 * 3600 if HTTPS else 0
TRUSTED_PROXIES = networks_setting("FLOCKSTEP_TRUSTED_PROXY")
# Browsers share cookies between ports, so other local Django sites must not use these names.
SESSION_COOKIE_NAME = "flockstep_session"
CSRF_COOKIE_NAME = "flockstep_csrf"

INSTALLED_APPS = [
    "flockstep_templates",
    "flockstep_platform",
    "flockstep_features",
    "flockstep_crowd",
    "flockstep_explain",
    "flockstep_explain.vocabulary",
    "flockstep_explain.structure",
    "flockstep_explain.releases",
    "flockstep_explain.workbench",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_ace",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]

MIDDLEWARE = [
    "flockstep_platform.web.health.probes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "flockstep_platform.web.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "flockstep_platform.web.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "flockstep_platform.web.middleware.RefuseHugeNumbers",
    "flockstep_platform.web.middleware.ShowInputErrors",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "flockstep_platform.urls"
FORM_RENDERER = "flockstep_platform.web.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.static",
                "flockstep_templates.filters",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

DATABASES: dict[str, Any] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "flockstep.sqlite3",
        "CONN_MAX_AGE": None,
        # A transaction takes the write lock as it begins, so it can't fail half way because another
        # holds the lock. Never do slow work inside a transaction.
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            # A WAL checkpoint blocks writers, and by default there is one about every 70 votes.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA wal_autocheckpoint=8000",
        },
    }
}
_EXAMPLE = "postgresql://user:password@host/name. Unset it to use SQLite"
if url_setting("DATABASE_URL", ("postgres", "postgresql"), _EXAMPLE).scheme:
    DATABASES["default"] = dj_database_url.parse(
        escaped_url("DATABASE_URL"), conn_max_age=None, conn_health_checks=True
    )
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = HOME / "files"
STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "flockstep_platform.storage.folder.FolderStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if bucket := os.environ.get("FLOCKSTEP_S3_BUCKET"):  # boto3 reads its own AWS_* variables
    for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
        url_setting(name, ("http", "https"), "https://s3.example.org")
    STORAGES["default"] = {
        "BACKEND": "flockstep_platform.storage.bucket.BucketStorage",
        # Larger files are buffered on disk.
        "OPTIONS": {"bucket_name": bucket, "max_memory_size": 8 * 1024**2},
    }
JOB_LEASE_SECONDS = seconds_setting("FLOCKSTEP_LEASE_SECONDS", 30)
SCOUT_UNASKED = choice_setting("FLOCKSTEP_SCOUT", ("spare-time", "on-request")) == "spare-time"

# An OpenAI-compatible language model, which a study's owner may switch on.
_endpoint = url_setting("FLOCKSTEP_ENDPOINT_URL", ("http", "https"), "https://llm.example.org/v1")
ENDPOINT_URL = _endpoint.geturl()
ENDPOINT_MODEL = os.environ.get("FLOCKSTEP_ENDPOINT_MODEL", "").strip()
ENDPOINT_KEY = token_setting("FLOCKSTEP_ENDPOINT_KEY")
ENDPOINT_CALLS = count_setting("FLOCKSTEP_ENDPOINT_CALLS", 10_000)
ENDPOINT_SECONDS = seconds_setting("FLOCKSTEP_ENDPOINT_SECONDS", 60)
if ENDPOINT_URL and (not _endpoint.hostname or "@" in _endpoint.netloc or _endpoint.query):
    raise InputError(
        "FLOCKSTEP_ENDPOINT_URL must name a host, with no password and no query. "
        "A key goes in FLOCKSTEP_ENDPOINT_KEY."
    )
if ENDPOINT_URL and not ENDPOINT_MODEL:
    raise InputError("FLOCKSTEP_ENDPOINT_MODEL must name the model to ask at that endpoint.")

STATIC_URL = "/static/"
# Plotly's script comes from its Python package, which is slow to import and never needed here.
STATICFILES_DIRS = [
    ("plotly", Path(str(distribution("plotly").locate_file("plotly/package_data"))))
]
WHITENOISE_USE_FINDERS = True
MAX_UPLOAD_BYTES = 4 * 1024**3
DATA_UPLOAD_MAX_NUMBER_FIELDS = 25_000  # the set-up form has a field or two per column
DATA_UPLOAD_MAX_NUMBER_FILES = 1_000

AUTH_USER_MODEL = "platform.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
# Lock out a user name and an IP address together. By address alone, one person could lock out a
# classroom; by name alone, anyone could lock out anyone else.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = 0.25  # hours
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "platform/locked_out.html"
AXES_ENABLE_ADMIN = AXES_VERBOSE = False
PASSWORD_RESET_TIMEOUT = 24 * 3600
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "projects"

_smtp = url_setting("FLOCKSTEP_SMTP_URL", ("smtp", "smtps"), "smtp://user:password@host:587")
EMAIL_HOST = _smtp.hostname or ""
EMAIL_USE_SSL = _smtp.scheme == "smtps"
EMAIL_USE_TLS = not EMAIL_USE_SSL and bool(_smtp.password)  # never a password in the clear
EMAIL_PORT = _smtp.port or (465 if EMAIL_USE_SSL else 587)
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = unquote(_smtp.username or ""), unquote(_smtp.password or "")
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = os.environ.get("FLOCKSTEP_MAIL_FROM", f"flockstep@{ALLOWED_HOSTS[-1]}")

TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"  # participants' pages use their study's language instead

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "flockstep_platform.api.authentication.BearerToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PARSER_CLASSES": [
        "flockstep_platform.api.parsers.BoundedJSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "flockstep_platform.api.errors.handle",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Flockstep API",
    "DESCRIPTION": "Make a token on your account page and send `Authorization: Bearer TOKEN`.",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": False, "validatorUrl": None},
    "POSTPROCESSING_HOOKS": [],  # choices stay inline: several models have a `status`
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        # If the database is down, each Huey thread would log that ten times a second. The worker's
        # sweep logs it instead.
        "huey.consumer.Worker": {"level": "CRITICAL"},
        "waitress.queue": {"level": "ERROR"},
    },
}
