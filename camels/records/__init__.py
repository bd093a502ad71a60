"""Donated scores: their format, store and verification."""
