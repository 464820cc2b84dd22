"""Labelling: people answer each question for each item, and the answers become features."""
