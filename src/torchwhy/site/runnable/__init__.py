"""The notebooks that a reader runs: one for each answer, and one that collects a GPU's results."""
