"""The knowledge quiz of a gate: its bank, the answer file, marking and asking."""
