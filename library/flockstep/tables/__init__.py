"""Read an uploaded file into typed columns, a target and cross-validation folds. No Django."""
