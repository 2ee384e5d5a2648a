"""What labs are made of. An event goes in, and the page's HTML comes out, with no browser."""
