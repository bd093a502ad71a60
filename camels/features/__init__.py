"""What a record tells about a data set: counts, moments and probes."""
