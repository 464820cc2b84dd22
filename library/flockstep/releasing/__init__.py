"""Make a release: fit its features and its model, score the holdout, and write its folder."""
