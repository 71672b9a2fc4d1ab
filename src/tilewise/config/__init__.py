"""Finding a config file, checking it against the schema, and filling in its defaults."""
