"""Django signals, with which the platform notifies the apps above it without importing them."""

from django.dispatch import Signal

# Sent with `project` and `baseline` (its columns), inside the transaction that creates it.
project_created = Signal()

# Sent with `project`, at the start of the transaction that deletes it.
project_deleting = Signal()

# Sent by `serve --demo` at every start. Each app starts the job that makes its demo, if needed.
demo_requested = Signal()

# Sent by each worker once a minute, for housekeeping such as deleting expired files.
tidying = Signal()
