"""Controllers: those that track a trajectory here, and `regulators` for the other systems."""
