"""Where an exact search gets the probes to try on a pool, and what rules most of them out unseen."""
