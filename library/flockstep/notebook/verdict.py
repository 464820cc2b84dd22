"""A feature's verdict, displayed as text or as a card in Jupyter."""

import re
from dataclasses import dataclass
from html import escape
from typing import Any, Self

import pandas as pd

COLOURS = {"accepted": "#1a7f4b", "declined": "#6b7280", "held": "#a15c00", "invalid": "#c0362c"}
LINES_AROUND = 2
CODE_STYLE = "margin:.5em 0;padding:.5em;background:#8881;color:inherit;overflow:auto"


@dataclass(frozen=True, repr=False, eq=False)
class Verdict:
    """`status` is accepted, declined, held or invalid."""

    name: str
    status: str
    message: str
    next_step: str
    gain: float | None
    gain_error: float | None
    flags: tuple[str, ...]
    line: int | None  # in `source`
    printed: str
    source: str
    url: str  # the feature's page; empty if it has none
    preview: pd.DataFrame | None  # for a dry run: the first rows, as text
    tried: bool = False  # it was a dry run, and was not submitted

    @classmethod
    def from_answer(cls, answer: dict[str, Any], source: str, *, tried: bool = False) -> Self:
        sides = {side: answer[side] for side in ("input", "output") if answer.get(side)}
        tables = {
            side: pd.DataFrame(it["rows"], columns=it["columns"]) for side, it in sides.items()
        }
        return cls(
            **{key: answer[key] for key in ("name", "status", "message", "next_step", "printed")},
            gain=answer["gain"],
            gain_error=answer["gain_error"],
            flags=tuple(answer["flags"]),
            line=answer["line"],
            source=source,
            url=answer.get("url", ""),
            preview=pd.concat(tables, axis=1) if tables else None,
            tried=tried,
        )

    def __repr__(self) -> str:
        code = [f"{'>' if n == self.line else ' '} {n:>3}  {text}" for n, text in self._excerpt()]
        printed = [f"| {line}" for line in self.printed.splitlines()]
        lines = [f"{self.name}: {self._outcome()}", self.message, *code, self.next_step, *printed]
        return "\n".join(filter(None, [*lines, self.url]))

    def _repr_html_(self) -> str:
        """Inline styles that inherit the text's colour, to suit light and dark themes."""
        colour = COLOURS.get(self.status, COLOURS["declined"])
        badge = f"background:{colour};color:#fff;border-radius:1em;padding:.15em .7em"
        parts = [
            f'<div><span style="{badge}">{escape(self._outcome())}</span> '
            f"<strong>{escape(self.name)}</strong></div>",
            _paragraph(_prose(self.message)),
        ]
        if code := [_code_line(n, text, n == self.line) for n, text in self._excerpt()]:
            parts.append(f'<pre style="{CODE_STYLE}">{"".join(code)}</pre>')
        if self.next_step:
            parts.append(_paragraph(f"<strong>Next:</strong> {_prose(self.next_step)}"))
        if self.preview is not None:
            parts.append(self.preview.to_html(index=False, border=0))
        if self.printed:
            parts.append(_folded("Printed", self.printed, is_open=True))
        parts.append(_folded("Source", self.source, is_open=False))
        if self.url.startswith(("http://", "https://")):
            parts.append(_paragraph(f'<a href="{escape(self.url)}" target="_blank">Its page</a>'))
        # The classes keep Jupyter from reading a pair of dollar amounts as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid {colour};'
            f'padding:.4em 1em;max-width:60em">{"".join(parts)}</div>'
        )

    def _outcome(self) -> str:
        return f"would be {self.status}" if self.tried else self.status

    def _excerpt(self) -> list[tuple[int, str]]:
        lines = enumerate(self.source.splitlines(), 1)
        return [(n, text) for n, text in lines if self.line and abs(n - self.line) <= LINES_AROUND]


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _paragraph(html: str) -> str:
    return f'<p style="margin:.5em 0">{html}</p>'


def _code_line(number: int, text: str, is_blamed: bool) -> str:
    style = "background:#e5484d33;font-weight:bold" if is_blamed else ""
    return f'<span style="{style}">{number:>3}  {escape(text)}</span>\n'


def _folded(title: str, text: str, *, is_open: bool) -> str:
    return (
        f"<details{' open' if is_open else ''}><summary>{title}</summary>"
        f'<pre style="{CODE_STYLE};max-height:24em">{escape(text)}</pre></details>'
    )
