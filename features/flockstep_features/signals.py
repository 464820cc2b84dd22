from django.dispatch import Signal

# Sent with `project`, inside the transaction, when a feature gets a status or new values.
features_changed = Signal()

# Sent with `project` before its positive class is swapped. A receiver raises InputError to refuse,
# if it stores something whose meaning would be reversed.
positive_changing = Signal()

# Sent with `project` by the job that gave its data a new version, once that has committed.
table_changed = Signal()

# Sent with `project`. The vocabulary app returns the `Names` that Scout uses for its columns.
names_wanted = Signal()

# Sent with `project` and column `names`. The vocabulary app returns a `Notation` for each name.
notations_wanted = Signal()

# Sent with `run` and the `names` of the columns that a release reads. The crowd app returns a
# `CrowdColumn` for each one that holds a study's answers.
crowd_columns_wanted = Signal()
