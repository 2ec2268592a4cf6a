"""What any part may use: errors, limits, files, the console and times."""
