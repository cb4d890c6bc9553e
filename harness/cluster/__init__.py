"""Cells run on a Dask cluster whose machines share no disk."""
