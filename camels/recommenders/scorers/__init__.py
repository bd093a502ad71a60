"""Fitted models as plain arrays, scored without the library that fitted them."""
