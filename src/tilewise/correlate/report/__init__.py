"""The pages and figures of `correlate`. They show what the other stages have computed."""
