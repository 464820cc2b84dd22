"""Calls to the endpoint. Its error messages are never passed on, as they may quote the key."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from flockstep.errors import InputError

if TYPE_CHECKING:
    from openai import OpenAI

RETRIES = 2
_ABOUT_THIS_REQUEST = (400, 413, 422)  # such as an item that is too long, or that a filter refuses
_ADVICE = {
    401: "Check FLOCKSTEP_ENDPOINT_KEY.",
    403: "Check FLOCKSTEP_ENDPOINT_KEY.",
    404: "Check FLOCKSTEP_ENDPOINT_URL and FLOCKSTEP_ENDPOINT_MODEL.",
    429: "It is limiting calls, so try again later.",
}


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(repr=False)
    seconds: float

    @property
    def name(self) -> str:
        return f"{self.model} at {urlsplit(self.url).hostname}"


@dataclass(frozen=True)
class Prompt:
    orders: str
    examples: Sequence[tuple[str, str]]  # a message and its reply; without any, small models ramble
    most_tokens: int

    def messages(self, data: Any) -> list[Any]:
        turns = [("system", self.orders)]
        for message, reply in self.examples:
            turns += [("user", message), ("assistant", reply)]
        return [{"role": role, "content": text} for role, text in [*turns, ("user", data)]]


@dataclass(frozen=True)
class Chat:
    endpoint: Endpoint
    client: "OpenAI"

    def reply(self, prompt: Prompt, data: Any) -> str:
        """Empty if there is no usable reply. `InputError` means that further calls would fail too.

        Each call stands alone and offers no tools, so `data` can affect only its own reply.
        """
        import openai

        try:
            completion = self.client.chat.completions.create(
                model=self.endpoint.model,
                messages=prompt.messages(data),
                max_tokens=prompt.most_tokens,
                temperature=0,
            )
            text = (completion.choices[0].message.content or "").strip()
        except openai.APITimeoutError:
            problem = f"did not answer within {self.endpoint.seconds:g} seconds."
        except openai.APIConnectionError:
            problem = "could not be reached."
        except openai.APIStatusError as error:
            if error.status_code in _ABOUT_THIS_REQUEST:
                return ""
            problem = f"refused with HTTP {error.status_code}. {_ADVICE.get(error.status_code, '')}"
        except (AttributeError, LookupError, TypeError, ValueError):
            return ""  # the client doesn't check the shape of what it receives
        else:
            return "" if self.endpoint.key and self.endpoint.key in text else text
        raise InputError(f"{self.endpoint.name} {problem}".strip())


@contextmanager
def chatting(endpoint: Endpoint, spend: Callable[[], None]) -> Iterator[Chat]:
    """`spend` is called before every request, retries too, and stops it by raising `InputError`."""
    import openai

    with openai.OpenAI(
        base_url=endpoint.url,
        api_key=endpoint.key or "none",  # or the client would send OPENAI_API_KEY
        timeout=endpoint.seconds,
        max_retries=RETRIES,
        http_client=openai.DefaultHttpxClient(
            follow_redirects=False,  # items go only to the address that the owner was shown
            event_hooks={"request": [lambda request: spend()]},
        ),
    ) as client:
        yield Chat(endpoint, client)
