"""Each view's content, as dataclasses. The API returns them and the pages draw them."""
