"""Ten-pin bowling."""
