"""The kinds `anomaly` and `warning`, and the scoreboard of detectors."""
