"""Reading settings from the environment. An error names the variable, never its value."""

import ipaddress
import math
import os
import re
from contextlib import suppress
from urllib.parse import SplitResult, quote, urlsplit

from flockstep.errors import InputError

Network = ipaddress.IPv4Network | ipaddress.IPv6Network

# A name and password reach to the last @ before any options, such as `?sslmode=require`.
_SIGN_IN = re.compile(r"^(\w+://)(?!/)((?:(?!\?\w+=).)*)@")


def escaped_url(name: str) -> str:
    """A password may be pasted in as it is, with any of / ? # @ [ ] in it."""
    text = os.environ.get(name, "").strip()
    return _SIGN_IN.sub(lambda found: f"{found[1]}{quote(found[2], safe='%:')}@", text)


def url_setting(name: str, schemes: tuple[str, ...], example: str) -> SplitResult:
    """All its parts are empty if the variable is not set."""
    text = escaped_url(name)
    with suppress(ValueError):  # whose text may quote a password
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
    """One that can go in an HTTP header. A client's complaint about any other would quote it."""
    if not re.fullmatch(r"[!-~]*", token := os.environ.get(name, "").strip()):
        raise InputError(f"{name} must be ASCII, with no spaces or line breaks.")
    return token


def seconds_setting(name: str, default: float) -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(os.environ.get(name) or default)) < math.inf:
            return seconds
    raise InputError(f"{name} must be a number of seconds, above zero.")
