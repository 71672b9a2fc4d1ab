"""From a user's table to samples, features and annotations."""
