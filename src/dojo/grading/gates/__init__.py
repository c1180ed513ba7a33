"""A gate: its rules, its score, its scorecard and its live step."""
