"""A feed's `code_url`: the address of its folder on GitHub or Azure DevOps, or a template."""

import posixpath
import re
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from mssql_lineage.base.errors import BadInput

_SECRET_KEY = re.compile(
    r"(?i)(?:[?&#;]|%26)(?:[\w.-]*(?:token|secret|password|signature|credential)[\w.-]*"
    r"|pwd|sig|pat|auth|jwt|code|(?:api[_-]?)?key)="
)
_GITHUB = re.compile(r"(/[^/]+/[^/]+?)(?:\.git)?(?:/(?:tree|blob)(/.+?))?/?")
_GITHUB_HOST = re.compile(r"github(?!usercontent|\.io$)|\.ghe\.com$")
#: The repository, without the tab or pull request that was open.
_AZURE = re.compile(r".*?/_git/[^/]+")
#: Azure DevOps' Clone button puts the organization before the host. It is no secret.
_CLONED = re.compile(r"(?i)^https://([\w-]+)@(?=dev\.azure\.com/\1/)")
#: As in a folder called C#. What follows a real # has no folders.
_HASH_IN_FOLDER = re.compile(r"#(?=[^=]*/)")
#: GitHub renders these, and has no line numbers unless it is asked for the source.
_RENDERED = (".csv", ".tsv", ".md", ".ipynb")
_FORMS = (
    "write code_url as the address of the feed's folder on GitHub or Azure DevOps, "
    "or as a template with {file} and {line}."
)


def _quoted(text: str) -> str:
    """Leaves what a URL is made of, and nothing that could end one in HTML or Markdown."""
    return quote(text, safe="%/:?#&=@+,;!$~[]{}", errors="replace")


class CodeUrl:
    """No message repeats the address, since it may hold a secret."""

    def __init__(self, text: str) -> None:
        text = _CLONED.sub("https://", text.strip())
        try:
            url = urlsplit(_HASH_IN_FOLDER.sub("%23", text))
        except ValueError:
            raise BadInput(_FORMS) from None
        if url.scheme not in ("http", "https") or not url.hostname or not text.isprintable():
            raise BadInput("code_url must start with https:// or http://, and be on one line.")
        if "@" in url.netloc or _SECRET_KEY.search(text) or "${" in text:
            raise BadInput("code_url is published, so it cannot have a login or token. Leave that out.")
        if not re.fullmatch(r"[\w.:\[\]-]+", url.netloc):
            raise BadInput(_FORMS)
        self._site = f"{url.scheme}://{url.netloc}"
        #: Whether it names a repository and no folder in it.
        self.is_repository = False
        if re.search("[{}]", text):
            if "{file}" not in text or re.search("[{}]", text.replace("{file}", "").replace("{line}", "")):
                raise BadInput("a template in code_url needs {file}, and may have {line} but nothing else.")
            self._form, self._base = "template", _quoted(text)
        elif found := _AZURE.match(url.path):
            query = dict(parse_qsl(url.query or url.fragment))
            self._form, self._base = "azure", self._site + _quoted(found[0])
            self._folder, self._version = query.get("path", "/").replace("\\", "/"), query.get("version", "")
            self.is_repository = not self._folder.strip("/")
        elif (found := _GITHUB.fullmatch(url.path)) and (found[2] or _GITHUB_HOST.search(url.hostname)):
            self._form, self._base = "github", f"{self._site}{_quoted(found[1])}/blob"
            # The branch comes first.
            self._folder = unquote(found[2] or "/HEAD").replace("\\", "/")
            self.is_repository = "/" not in self._folder.strip("/")
        else:
            raise BadInput(_FORMS)

    def _path(self, file: str) -> str:
        """The address of a feed of one file may be that file's."""
        folder = self._folder.removesuffix(f"/{file}")
        return posixpath.normpath("/" + f"{folder}/{file}".lstrip("/"))

    def of(self, file: str, line: int = 0) -> str:
        """The file is relative to the folder, with `/`."""
        if self._form == "template":
            return self._base.replace("{line}", str(line or 1)).replace(
                "{file}", quote(file, errors="replace")
            )
        if self._form == "github":
            plain = "?plain=1" if file.lower().endswith(_RENDERED) else ""
            return (
                self._base + quote(self._path(file), errors="replace") + (f"{plain}#L{line}" if line else "")
            )
        query: dict[str, object] = {"path": self._path(file)}
        if self._version:
            query["version"] = self._version
        if line:
            # Azure DevOps marks nothing unless it has a whole range.
            query |= {"line": line, "lineEnd": line + 1, "lineStartColumn": 1, "lineEndColumn": 1}
        return f"{self._base}?{urlencode(query, safe='/', errors='replace', quote_via=quote)}"
