"""Participants: joining, coming back from a paid panel, and being excluded or erased."""
