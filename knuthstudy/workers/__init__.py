"""Runs an agenda's tasks on joblib or a Dask cluster, and keeps checkpoints. It knows nothing of games."""
