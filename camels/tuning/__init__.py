"""Searching algorithms, settings and blends within a budget."""
