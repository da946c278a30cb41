"""Writes tables of results, row for row and with the user's own values unchanged."""
