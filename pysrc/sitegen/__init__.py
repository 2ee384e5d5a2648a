"""Builds and serves the site. None of this goes to the browser."""
