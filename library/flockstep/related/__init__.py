"""Related tables: events before a cutoff, undated rows that belong to a row, and lookups."""
