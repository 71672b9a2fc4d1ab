"""What is done to the values before they are compared: transforms, joins and filters."""
