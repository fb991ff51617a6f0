"""`gen-dungeon`: a dungeon that play confirms."""
