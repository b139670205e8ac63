"""Published claims computed afresh, and batches of searches planned, run and kept for the next run."""
