"""Fit a model to a recording, build an ensemble from it, and search for gains."""
