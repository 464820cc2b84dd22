"""Reviewers' decisions, and members' notes."""
