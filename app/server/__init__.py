"""The web server: the page's frame, who may connect, and what outlasts a reload."""
