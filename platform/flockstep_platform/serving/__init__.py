"""The web server, and what it lets in."""
