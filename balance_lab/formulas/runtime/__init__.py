"""GDScript's values and built-ins, as the interpreter and compiled code both use them."""
