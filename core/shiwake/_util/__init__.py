"""Utilities that know nothing of texts or labels."""
