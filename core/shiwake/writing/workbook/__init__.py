"""Adds columns to a user's workbook by editing its XML, since libraries drop what they ignore."""
