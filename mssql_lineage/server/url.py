"""Reads `mssql://user@host:port/database`, and turns it into an ODBC connection string."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from mssql_lineage.base.errors import BadInput, one_of
from mssql_lineage.server.connection_string import braced, settings, values_of

_FORM = "Write it as mssql://user@host:port/database, with the password in LINEAGE_PASSWORD."
_OPTIONS = ("driver", "instance", "encrypt", "trust_server_certificate")
_PASSWORD_VARIABLES = ("LINEAGE_PASSWORD", "MSSQL_SA_PASSWORD")


@dataclass(frozen=True)
class Address:
    host: str
    port: int | None = None
    database: str = "DataLineage"
    #: Empty for Windows integrated authentication.
    user: str = ""
    password: str = field(default="", repr=False)
    trust: bool = False
    encrypt: str = "yes"
    instance: str = ""
    driver: str = ""
    #: The user's own connection string, which stands for all the rest.
    raw: str = field(default="", repr=False)

    def __str__(self) -> str:
        """The address without its password."""
        if self.raw:
            return f"odbc:Server={self.host};Database={self.database}"
        options = {
            "driver": self.driver,
            "instance": self.instance,
            "encrypt": "" if self.encrypt == "yes" else self.encrypt,
            "trust_server_certificate": "yes" if self.trust else "",
        }
        query = urlencode({key: value for key, value in options.items() if value})
        user = f"{quote(self.user, safe='')}@" if self.user else ""
        host = f"[{self.host}]" if ":" in self.host else self.host
        place = f"{host}:{self.port}" if self.port else host
        return f"mssql://{user}{place}/{quote(self.database, safe='')}" + (f"?{query}" if query else "")

    def masked(self, text: str) -> str:
        """The text without this login's secrets, for a log or a message that others wrote."""
        secrets = {self.password, *(os.environ.get(name, "") for name in _PASSWORD_VARIABLES)}
        secrets |= {value for key, value in values_of(self.raw).items() if re.search("secret|token", key)}
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            text = text.replace(secret, "***")
        return text

    def connection_string(self, driver: str, database: str = "") -> str:
        if self.raw:
            kept = "".join(f"{each.written};" for each in settings(self.raw) if each.key != "database")
            return f"{kept}Database={braced(database or self.database)}"
        server = self.host + (f"\\{self.instance}" if self.instance else "")
        login = f"UID={braced(self.user)};PWD={braced(self.password)}"
        return ";".join(
            [
                f"Driver={braced(driver)}",
                f"Server={braced(f'{server},{self.port}' if self.port else server)}",
                f"Database={braced(database or self.database)}",
                login if self.user else "Trusted_Connection=yes",
                f"Encrypt={self.encrypt}",
                f"TrustServerCertificate={'yes' if self.trust else 'no'}",
                "APP=mssql-lineage",
            ]
        )


def is_server(location: str) -> bool:
    """Any URL counts, so that a mistyped one, with its password, never becomes a file's name."""
    return re.match(r"\s*(odbc:|[a-z][a-z0-9+]+://)", location, re.IGNORECASE) is not None


def _from_odbc(text: str) -> Address:
    values = values_of(text)
    return Address(
        host=values.get("server") or values.get("dsn", ""),
        database=values.get("database") or "DataLineage",
        password=values.get("pwd") or values.get("password", ""),
        raw=text,
    )


def parse(location: str) -> Address:
    """No message repeats the location, which may hold a password."""
    location = location.strip()
    if location.lower().startswith("odbc:"):
        return _from_odbc(location[5:])
    try:
        url = urlsplit(location)
        port = url.port
    except ValueError:
        raise BadInput(f"The server's URL has a bad host or port. {_FORM}") from None
    if url.scheme != "mssql" or not url.hostname or "@" in url.path + url.query + url.fragment:
        raise BadInput(f"The store is not a server's URL that can be read. {_FORM}")
    options = {one_of(key, _OPTIONS, "URL option"): value for key, value in parse_qsl(url.query)}
    trust = options.get("trust_server_certificate", "no").lower()
    host, _, instance = unquote(url.hostname).partition("\\")
    user = unquote(url.username or "")
    for_sa = os.environ.get("MSSQL_SA_PASSWORD", "") if user.lower() == "sa" else ""
    return Address(
        host=host,
        port=port,
        database=unquote(url.path.strip("/")) or "DataLineage",
        user=user,
        password=unquote(url.password or "") or os.environ.get("LINEAGE_PASSWORD") or for_sa,
        trust=one_of(trust, ("yes", "no"), "trust_server_certificate") == "yes",
        encrypt=one_of(options.get("encrypt", "yes").lower(), ("yes", "no", "strict"), "encrypt"),
        instance=options.get("instance", instance),
        driver=options.get("driver", ""),
    )
