"""Where a request goes: to the simulator, to the real API under a spending cap, or to a cassette."""
