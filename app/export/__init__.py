"""Tables, figures, reports and scripts, as bytes. Nothing here imports Panel or Bokeh."""
