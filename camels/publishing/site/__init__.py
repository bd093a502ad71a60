"""The leaderboard and the manual, as plain Markdown and assets for MkDocs."""
