"""What the figures show, as plain arrays in display units. Nothing here imports Bokeh."""
