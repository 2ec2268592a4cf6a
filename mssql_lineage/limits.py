"""The stated limits on input. docs/formats.md lists them."""

MAX_FILE_BYTES = 500_000_000
#: Characters in one part of a name, or in the name of a process or feed. It is what an index key holds.
MAX_NAME = 800
#: Bad rows listed in one message; the rest are counted.
MAX_LISTED = 50
