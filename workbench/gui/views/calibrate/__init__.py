"""The Calibrate view."""
