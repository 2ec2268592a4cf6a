"""What a change of code breaks."""
