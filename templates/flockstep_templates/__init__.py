"""Pages, partials, the stylesheet and a little JavaScript."""
