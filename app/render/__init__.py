"""Content as Bokeh for the page, matplotlib for print, HoloViews for notebooks, CSV and HTML."""
