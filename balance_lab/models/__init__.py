"""Built-in models, each one file written with the public kit alone."""
