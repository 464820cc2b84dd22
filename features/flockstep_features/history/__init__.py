"""Data that changes over time: related tables of events, new rows and the versions they make."""
