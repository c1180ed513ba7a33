"""From the results of checks to scores, reports and what a learner reads. Nothing here imports pytest."""
