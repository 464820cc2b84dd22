from django.dispatch import Signal

# Sent with `project`, inside the transaction, when a feature gets a status or new values.
features_changed = Signal()

# Sent with `project` before its other class becomes the positive one. An app that holds
# something whose meaning would turn around raises InputError.
positive_changing = Signal()

# Sent with `project` by the job that gave its data a new version, once that has committed.
table_changed = Signal()

# Sent with `project`. The app that keeps its vocabulary returns the `Names` that Scout writes with.
names_wanted = Signal()

# Sent with `project` and the `names` of columns. That app returns their `Notation`s, by name.
notations_wanted = Signal()

# Sent with `run` and the `names` of columns that a release reads. An app returns a `CrowdColumn`
# for each of them that its people filled in.
crowd_columns_wanted = Signal()
