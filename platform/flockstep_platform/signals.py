"""How the platform tells the apps above it what happened, without importing them."""

from django.dispatch import Signal

# Sent with `project` and `baseline` (its columns), inside the transaction that creates it.
project_created = Signal()

# Sent with `project`, inside the transaction that deletes it and before anything is read for that.
project_deleting = Signal()

# Sent by `serve --demo` at every start. Each app starts the job that makes its demo, if needed.
demo_requested = Signal()

# Sent by each worker now and then. Each app deletes what it keeps only for a time.
tidying = Signal()
