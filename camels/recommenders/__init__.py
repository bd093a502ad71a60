"""The algorithms: registry entries, library adapters and array-backed scorers."""
