"""What one browser tab has open, and its link."""
