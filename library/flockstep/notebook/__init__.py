"""What working in a notebook takes: a live feature written out as a file, and a verdict to show."""
