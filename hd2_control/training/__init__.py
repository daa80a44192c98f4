"""Train the controllers of regulated systems: search, practice, and a score on unseen starts."""
