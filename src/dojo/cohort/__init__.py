"""Grading a folder of submissions, none of which is trusted."""
