"""Crowd studies: pairs, phrases, clusters, questions and votes."""
