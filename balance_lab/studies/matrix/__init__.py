"""Playing cells, keeping what their runs showed, and judging it. Studies are built from these."""
