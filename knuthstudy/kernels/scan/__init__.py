"""The bag scan, the fast counter of the one-step search, in numbered steps."""
