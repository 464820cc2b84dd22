"""How often verdicts are right, and how long they take. Run `python -m benchmarks.verdicts`."""
