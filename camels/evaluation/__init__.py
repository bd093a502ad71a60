"""Running algorithms in workers that can be stopped."""
