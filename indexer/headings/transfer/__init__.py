"""A model as a file, for a database without its citations."""
