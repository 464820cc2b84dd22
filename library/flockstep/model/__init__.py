"""LightGBM on the project's folds: the quick model for verdicts, the strong one for releases."""
