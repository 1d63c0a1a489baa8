"""Run the blocks of a job on dask.distributed. Workers see true ties and keys."""
