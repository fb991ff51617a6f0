"""`experiment`: a sweep or a comparison that the plan holds."""
