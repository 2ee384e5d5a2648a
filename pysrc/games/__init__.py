"""One package for each lab. `core.discovery` finds them."""
