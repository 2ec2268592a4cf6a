"""From text to tokens, statements and parse trees. Nothing here knows what a name means."""
