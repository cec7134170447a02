"""One archive of the data and the models, which opens on either database."""
