"""The model that every score and verdict rests on: LightGBM, fitted on the project's folds."""
