"""Explanations in people's own words: units, labels, display forms and concepts."""
