"""The stored scores as a ranking: its jobs, page, API and JSON. Start at `standings.py`."""
