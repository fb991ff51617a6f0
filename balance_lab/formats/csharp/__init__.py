"""The declarations of a C# script, in the syntax tree that GDScript has. No code is run."""
