"""Settings, references, episodes and the closed loop."""
