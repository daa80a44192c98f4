"""The real firmware in a simulated Arduino Mega, with its motor driver and its USB port."""
