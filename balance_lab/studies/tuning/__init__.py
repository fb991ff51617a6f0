"""What compare, sweep, bruteforce and tune are built from."""
