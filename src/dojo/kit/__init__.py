"""What the learner is given."""
