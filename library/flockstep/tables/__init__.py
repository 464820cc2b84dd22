"""From a file as people saved it to typed columns, a target and frozen folds. No Django."""
