from django.dispatch import Signal

# Sent with `project`, inside the transaction, when a feature gets a status or new values.
features_changed = Signal()
