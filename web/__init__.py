"""Templates, styles and the JavaScript host of the site."""
