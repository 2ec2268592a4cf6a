"""The manual's commands print what it shows, and its links lead somewhere.

A page's `console` blocks run in order, in one folder that starts with a copy of examples/.

    $ mssql-lineage ...   is followed by its standard output and error, mixed as on a terminal
    $ cat FILE            is followed by the file, which is written if it does not exist yet
    $ echo $?             is followed by the last exit code, which must otherwise be 0

A line `...` stands for any lines, and `...` within a line for any text.
"""

import re
import shlex
import shutil
import sys
from contextlib import redirect_stderr
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from mssql_lineage.tasks import collection

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md"))]
STARTS_R = re.compile(r"mssql-lineage (render|publish|nightly|demo)\b")


def tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def commands(page):
    """Each command of the page, with the text that is shown after it."""
    text = "".join(token.content for token in tokens(page) if token.info == "console")
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)


def pages_with_commands():
    for page in filter(commands, PAGES):
        slow = any(STARTS_R.match(command) for command, _ in commands(page))
        yield pytest.param(page, marks=[pytest.mark.slow] if slow else [])


def fits(shown, printed):
    pattern = "".join(
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in shown.splitlines()
    )
    # The manual writes paths with slashes, and a CSV may end its lines with CR LF.
    lines = (line.rstrip().replace("\\", "/") + "\n" for line in printed.splitlines())
    return re.fullmatch(pattern, "".join(lines)) is not None


@pytest.mark.parametrize("page", list(pages_with_commands()))
def test_commands_print_what_the_page_shows(page, run, folder):
    shutil.copytree(ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns("output", "*.db*"))
    code = 0
    for command, shown in commands(page):
        assert code == 0 or command == "echo $?", f"The command before `{command}` failed."
        match shlex.split(command):
            case ["mssql-lineage", *words]:
                with redirect_stderr(sys.stdout):
                    code, out, err = run(*words)
                printed = out + err
            case ["cat", name]:
                if not (folder / name).exists():
                    (folder / name).write_text(shown, encoding="utf-8")
                printed = (folder / name).read_text(encoding="utf-8")
            case ["echo", "$?"]:
                printed, code = str(code), 0
            case _:
                pytest.fail(f"`{command}` cannot be run here. Put it in an `sh` block.")
        assert fits(shown, printed), f"$ {command}\n{printed}"
    assert code == 0


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("a 1\nb\nc", True),
        ("a ...\n...", True),
        ("...\na 1\n...\nc", True),
        ("a 1\nb", False),
        ("a ...\nc", False),
        ("a .\nb\nc", False),
        ("", False),
    ],
)
def test_only_dots_stand_for_other_text(shown, expected):
    assert fits(shown, "a 1\nb\nc\n") == expected


def links(page):
    parts = (part for token in tokens(page) for part in token.children or [])
    targets = (part.attrs.get("href") or part.attrs.get("src") for part in parts)
    return [target for target in targets if target and "://" not in target]


def anchors(page):
    """As GitHub makes them from headings."""
    found = tokens(page)
    headings = (found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_links_to_every_page():
    assert set(PAGES) - set(links("README.md")) == {"README.md"}


@pytest.mark.parametrize("task", collection().task_names)
def test_every_task_and_flag_is_documented(task):
    manual = (ROOT / "docs/reference/tasks.md").read_text(encoding="utf-8")
    assert re.search(rf"`{task}[` ]", manual)
    for argument in collection()[task].get_arguments():
        flag = "--" + argument.name.replace("_", "-")
        assert argument.positional or re.search(rf"{flag}(?![\w-])", manual), flag
