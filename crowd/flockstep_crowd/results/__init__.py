"""What a study was worth, and where to look next."""
