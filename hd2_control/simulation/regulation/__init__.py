"""Regulated systems in closed loop: their catalogue, settings and trials."""
