"""Reads texts and labels from files, through whichever readers the plugins offer."""
