"""From the results of checks to scores, reports and what a learner reads. Nothing here imports pytest.

Start at `gate_run`, which takes a gate through `runner` and judges it with `gates`, `quiz` and `review`.
"""
