"""Apply stored models to new data. `faultlens.score` is the way in."""
