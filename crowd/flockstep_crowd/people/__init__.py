"""Participants: joining, panels, and the owner's say over them."""
