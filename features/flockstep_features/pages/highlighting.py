"""Source and diffs as HTML. Pygments escapes the text."""

from django.utils.safestring import SafeString
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import DiffLexer, PythonLexer


def highlight_source(source: str, *, marked_line: int | None) -> SafeString:
    formatter = HtmlFormatter(
        cssclass="source", linenos="inline", hl_lines=[marked_line] if marked_line else []
    )
    return SafeString(highlight(source, PythonLexer(stripnl=False), formatter))


def highlight_diff(diff: str) -> SafeString:
    return SafeString(diff and highlight(diff, DiffLexer(), HtmlFormatter(cssclass="source")))
