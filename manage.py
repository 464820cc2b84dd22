#!/usr/bin/env python
"""`python manage.py X` is `flockstep X`."""

from flockstep_platform.cli import main

if __name__ == "__main__":
    main()
