"""The web server, with its limits on request size and its handling of proxies."""
