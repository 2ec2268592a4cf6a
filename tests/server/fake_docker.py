"""A script that stands in for `docker`: it notes each call, and prints what a test has set."""

import json
import sys

DOCKER = """
import json, os, sys
here, words = os.path.dirname(sys.argv[0]), sys.argv[1:]
with open(f"{here}/calls", "a") as calls:
    print(json.dumps([words, os.environ.get("MSSQL_SA_PASSWORD")]), file=calls)
with open(f"{here}/answers") as file:
    answers = json.load(file)
if words[0] in answers["fail"]:
    sys.exit("Docker's own words")
print(answers.get(" ".join(words), answers.get(words[0], "")))
"""


class Docker:
    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        self.answers = {"version": "linux", "images": "abc123", "inspect": "true", "fail": []}
        (folder / "docker").write_text(f"#!{sys.executable} -S\n{DOCKER}")
        (folder / "docker").chmod(0o755)
        self.answer()

    def answer(self, **answers):
        """Change what commands print, and forget the calls so far."""
        self.answers |= answers
        (self.folder / "answers").write_text(json.dumps(self.answers))
        (self.folder / "calls").write_text("")

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]

    def changes(self):
        return [words[0] for words, _ in self.calls() if words[0] in ("stop", "rm", "run", "restart")]

    def words(self, command):
        (words,) = (words for words, _ in self.calls() if words[0] == command)
        return words
