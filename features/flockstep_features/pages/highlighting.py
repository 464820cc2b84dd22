"""Source and diffs as HTML. Pygments escapes the text."""

from django.utils.safestring import SafeString, mark_safe
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import DiffLexer, PythonLexer


def highlight_source(source: str, *, marked_line: int | None) -> SafeString:
    formatter = HtmlFormatter(
        cssclass="source", linenos="inline", hl_lines=[marked_line] if marked_line else []
    )
    return mark_safe(highlight(source, PythonLexer(stripnl=False), formatter))


def highlight_diff(diff: str) -> SafeString:
    return mark_safe(diff and highlight(diff, DiffLexer(), HtmlFormatter(cssclass="source")))
