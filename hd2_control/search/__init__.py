"""Optimisers behind one ask/tell interface. They know nothing of robots."""
