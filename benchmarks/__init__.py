"""The product and its peers, timed side by side."""
