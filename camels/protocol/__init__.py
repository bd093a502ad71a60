"""What a score means: tasks, splits and metrics."""
