"""Built recommenders: fitted on every row, saved without pickle, and asked in the user's own ids."""
