"""From the loaded curves to a population of models. Nothing here needs the page."""
