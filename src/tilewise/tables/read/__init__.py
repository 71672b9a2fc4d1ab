"""From a user's file to blocks, with each column's type decided by all of its values."""
