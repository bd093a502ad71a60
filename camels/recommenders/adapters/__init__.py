"""Each adapter fits with a real library and turns the result into a scorer."""
