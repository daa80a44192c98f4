"""Bags in, MCAP out."""
