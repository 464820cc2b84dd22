"""Scripts for working on Flockstep. They are not in the wheel."""
