"""Reading settings from the environment. An error names the variable, never its value."""

import ipaddress
import math
import os
import re
from contextlib import suppress
from urllib.parse import SplitResult, quote, urlsplit

from flockstep.errors import InputError

Network = ipaddress.IPv4Network | ipaddress.IPv6Network

# A URL's user name and password run to the last @ before any query, such as `?sslmode=require`.
_SIGN_IN = re.compile(r"^(\w+://)(?!/)((?:(?!\?\w+=).)*)@")


def escaped_url(name: str) -> str:
    """Read a URL and percent-encode its password, which may contain any of / ? # @ [ ]."""
    text = os.environ.get(name, "").strip()
    return _SIGN_IN.sub(lambda found: f"{found[1]}{quote(found[2], safe='%:')}@", text)


def url_setting(name: str, schemes: tuple[str, ...], example: str) -> SplitResult:
    """Read and split a URL. All its parts are empty if the variable is not set."""
    text = escaped_url(name)
    with suppress(ValueError):  # the error's text may quote a password
        url = urlsplit(text)
        if not text or (url.scheme in schemes and url.port != 0):
            return url
    raise InputError(f"{name} must look like {example}.")


def networks_setting(name: str) -> list[Network]:
    text = os.environ.get(name, "").replace("*", "0.0.0.0/0,::/0")
    with suppress(ValueError):
        return [ipaddress.ip_network(one, strict=False) for one in text.replace(",", " ").split()]
    raise InputError(f"{name} must be IP addresses or ranges, such as 10.0.0.0/8, or *.")


def choice_setting(name: str, choices: tuple[str, ...]) -> str:
    """The first choice is the default."""
    if (chosen := os.environ.get(name) or choices[0]) not in choices:
        raise InputError(f"{name} must be {' or '.join(choices)}.")
    return chosen


def count_setting(name: str, default: int) -> int:
    with suppress(ValueError):
        if (count := int(os.environ.get(name) or default)) > 0:
            return count
    raise InputError(f"{name} must be a whole number, above zero.")


def token_setting(name: str) -> str:
    """Read a token that is valid in an HTTP header.

    An invalid one is refused here, because the HTTP client's own error would quote it.
    """
    if not re.fullmatch(r"[!-~]*", token := os.environ.get(name, "").strip()):
        raise InputError(f"{name} must be ASCII, with no spaces or line breaks.")
    return token


def seconds_setting(name: str, default: float) -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(os.environ.get(name) or default)) < math.inf:
            return seconds
    raise InputError(f"{name} must be a number of seconds, above zero.")
