"""GDScript's arithmetic: evaluated to constants, or compiled for kernels."""
