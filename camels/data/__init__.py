"""Reading, preparing and identifying interaction data."""
