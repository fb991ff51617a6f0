"""Plain functions from a lab to a result. They never print."""
