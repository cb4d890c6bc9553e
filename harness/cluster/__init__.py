"""Run cells on a Dask cluster whose machines share no disk."""
