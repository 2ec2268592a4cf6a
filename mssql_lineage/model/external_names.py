"""How Purview, OpenLineage and file paths name a table. All names of one table read as the same `Name`."""

import re

from mssql_lineage.model.names import Name, fold, quote

POWER_BI = "Power BI"
ANALYSIS_SERVICES = "Analysis Services"
REPORTING_SERVICES = "Reporting Services"
#: The system of dbt's exposures, and how the process of each of its tests starts.
DBT, DBT_TEST = "dbt", "dbt test "
#: The systems of models, cubes and reports.
REPORTING_SYSTEMS = (POWER_BI, ANALYSIS_SERVICES, REPORTING_SERVICES, DBT)
#: The systems of pipelines. A Synapse workspace's are in Data Factory's.
DATA_FACTORY, FABRIC = "Data Factory", "Fabric"
#: The system of packages. Their database is their folder or .ispac.
SSIS = "SSIS"
#: Where a Power BI report's own measures stand, beside its pages.
REPORT_MEASURES = "Report measures"

_URL = re.compile(r"(?:jdbc:)?([a-z][a-z0-9+.-]*)://([^/]*)/?(.*)", re.I | re.S)
_PART = re.compile(r"(?:\[((?:[^\]]|\]\]){0,2000})\]|([^.]*))\.", re.S)
_DATABASE = re.compile(r";\s*database(?:name)?=([^;]*)", re.I)
_LOCAL = re.compile(
    r"(?:(?:tcp|np|lpc):)?(?:\.|\(local(?:db)?\)|localhost|127\.0\.0\.1|::1)(?:[\\,].*)?", re.I
)
_SQL_SERVER = ("mssql", "sqlserver")
_DEFAULT_INSTANCE = "mssqlserver"
_BUCKETS = {"s3": "s3", "s3a": "s3", "s3n": "s3", "gs": "gs"}
_CONTAINERS = ("abfs", "abfss", "wasb", "wasbs")
_FILES = (*_BUCKETS, *_CONTAINERS, "http", "https", "hdfs", "dbfs", "file")
_NO_SCHEMAS = ("hive", "mysql", "teradata", "clickhouse", "cassandra")


def _escape(part: str) -> str:
    return re.sub("/|%(?=2F|25|3B)", lambda found: f"%{ord(found[0]):X}", part)


def _unescape(part: str) -> str:
    return re.sub("%(2F|25|3B)", lambda found: chr(int(found[1], 16)), part).strip()


def _server(host: str, instance: str) -> str:
    named = instance and fold(instance) != _DEFAULT_INSTANCE
    return _unescape(f"{host}\\{instance}" if named else host)


def _nest(system: str, parts: list[str], joint: str) -> Name:
    """The first part is the database, the last is the table, and those between are the schema."""
    *outer, table = parts or [""]
    return Name(system, "".join(outer[:1]), joint.join(outer[1:]), table)


def _dotted(text: str) -> list[str]:
    return [(inner.replace("]]", "]") or bare).strip() for inner, bare in _PART.findall(text + ".")]


def _file(scheme: str, host: str, path: str) -> Name:
    parts = [part.strip() for part in path.split("/") if part.strip()]
    container, _, account = host.rpartition("@")
    if scheme in _BUCKETS:
        return _nest(_BUCKETS[scheme], [host, *parts], "/")
    if scheme in _CONTAINERS and container:
        return _nest(account, [container, *parts], "/")
    if scheme in ("http", "https"):
        return _nest(account, parts, "/")
    return _nest(f"{scheme}://{account}" if account else scheme, parts, "/")


def from_path(path: str) -> Name:
    """The table that stands for a data file. A URL's query goes, since it may hold a secret."""
    path = path.strip().replace("\\", "/")
    if url := _URL.fullmatch(path.partition("?")[0]):
        table = _file(url[1].lower(), url[2], url[3])
    else:
        host, _, rest = path[2:].partition("/") if path.startswith("//") else ("", "", path)
        table = _file("file", host, rest)
    return table._replace(database=table.database or "files", table=table.table or "file")


def job_name(system: str, job: str) -> Name:
    """A SQL Agent job of this server."""
    return Name(system, "msdb", "jobs", job)


def package_name(path: str) -> Name:
    """The SSIS package at a path, in SSISDB or among files. Its database is its project or folder."""
    *_, folder, file = ["", *re.split(r"[\\/]", path.strip())]
    return Name(SSIS, folder, "", re.sub(r"(?i)\.dtsx\Z", "", file))


def is_file(table: Name) -> bool:
    """Whether a table stands for a data file, as far as its system shows."""
    return table.system.partition("://")[0] in _FILES or table.system.endswith(".core.windows.net")


def is_local(server: str) -> bool:
    """Whether a connection string's server is the machine that it is used on."""
    return _LOCAL.fullmatch(server) is not None


def is_sql_server(address: str) -> bool:
    url = _URL.fullmatch(address)
    return bool(url and url[1].lower() in _SQL_SERVER)


def from_purview(qualified: str) -> Name:
    """The table of a qualified name. Parts that it leaves out are empty."""
    url = _URL.fullmatch(qualified)
    if not url:
        name, _, cluster = qualified.partition("@")
        return _nest(cluster.strip(), _dotted(name), ".")
    if url[1].lower() not in _SQL_SERVER:
        return _file(url[1].lower(), url[2], url[3])
    parts = url[3].rstrip("/").split("/")
    # A scan of a server outside Azure puts the instance before the database.
    instance = parts.pop(0) if len(parts) > 3 else ""
    if len(parts) == 2:
        parts.insert(0, "")
    return _nest(_server(url[2], instance), [_unescape(part) for part in parts], "/")


def to_purview(table: Name) -> str:
    if table.system.endswith(".core.windows.net") or table.system in _BUCKETS:
        start = f"{table.system}://" if table.system in _BUCKETS else f"https://{table.system}/"
        if from_purview(url := start + "/".join(filter(None, table[1:4]))) == table:
            return url
    path = "/".join(map(_escape, table[1:4]))
    named = f"mssql://{_escape(table.system)}/{path}".replace("\\", "/", 1)
    return named if from_purview(named) == table else f"mssql://{_escape(table.system)}/{path}"


def from_openlineage(namespace: str, name: str, database: str = "") -> Name:
    """The table of a dataset. A name of two parts is schema and table if the database is known."""
    url = _URL.fullmatch(namespace.partition(";")[0])
    system, scheme = namespace, url[1].lower() if url else namespace
    if url and scheme in _SQL_SERVER:
        system = _server(url[2], url[3].strip("/"))
        database = stated[1].strip() if (stated := _DATABASE.search(namespace)) else database
    elif scheme in _FILES or name.startswith("/"):
        return _file(scheme, url[2], f"{url[3]}/{name}") if url else _file(scheme, "", name)
    parts = _dotted(name)
    if len(parts) == 2 and database and scheme not in _NO_SCHEMAS and fold(parts[0]) != fold(database):
        parts.insert(0, database)
    table = _nest(system, parts, ".")
    return table if table.database else table._replace(database=database)


def to_openlineage(table: Name) -> tuple[str, str]:
    """Namespace and name: as the table's own kind of system writes them, if that reads back."""
    path = "/".join(filter(None, table[2:4]))
    own = None
    if table.system in _BUCKETS:
        own = f"{table.system}://{table.database}", path
    elif table.system.endswith(".core.windows.net"):
        own = f"{'abfss' if '.dfs.' in table.system else 'wasbs'}://{table.database}@{table.system}", path
    elif "://" in table.system:
        own = table.system, ".".join(map(quote, filter(None, table[1:4])))
    # It must read back whatever --database says.
    if own and all(from_openlineage(*own, database) == table for database in ("", "\0")):
        return own
    return "mssql://" + _escape(table.system).replace(";", "%3B"), ".".join(map(quote, table[1:4]))
