"""Helpers that the checks of several modules and gates share."""
