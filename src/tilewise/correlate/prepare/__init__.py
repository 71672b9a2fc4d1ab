"""What is done to the values before they are compared: filters, scaling, logs, and joins."""
