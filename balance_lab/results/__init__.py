"""Results as documents: their schemas and their files."""
