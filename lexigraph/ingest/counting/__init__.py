"""From a corpus to its edges, a shard at a time, on this machine or on a Dask cluster."""
