"""Says where a linked service or a Fabric connection leads. Only its address and its make are kept."""

import re
from typing import Any, NamedTuple

from mssql_lineage.model.names import Name, fold
from mssql_lineage.readers.dialects import Make, make_of
from mssql_lineage.readers.pipelines import parameters
from mssql_lineage.readers.pipelines.activity_step import ActivityStep
from mssql_lineage.readers.pipelines.documents import Json, get, line_of, part, word
from mssql_lineage.readers.pipelines.resources import LINKED_SERVICE
from mssql_lineage.readers.pipelines.values import as_text, plain
from mssql_lineage.readers.ssis.connections import address_of
from mssql_lineage.server.connection_string import values_of
from mssql_lineage.tsql.state.catalog import DEFAULT_DATABASE
from mssql_lineage.tsql.syntax.definitions import Context
from mssql_lineage.tsql.syntax.words import HOLE

#: These match the types of linked services, datasets and sources alike.
SPEAKS_TSQL = re.compile(
    r"(?:Azure|Fabric|AmazonRdsFor)?Sql|AzureSynapse|(?:Data)?Warehouse|Lakehouse|Script", re.I
)
_MORE_MAKES = (
    Make("BigQuery", "bigquery", "bigquery"),
    Make("Redshift", "redshift", "redshift", "public"),
    Make("Databricks", "databricks", "databricks"),
    Make("Spark", "spark|hive|impala", "spark"),
)
_FABRIC_ITEMS = ("datawarehouse", "warehouse", "lakehouse", "fabricsqldatabase")
_GUID = re.compile(r"[0-9a-f]{8}([-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}", re.I)
_URL_KEYS = (
    *("url", "serviceEndpoint", "containerUri", "sasUri", "dataLakeStoreUri", "serviceUri", "siteUrl"),
    *("environmentUrl", "accountEndpoint", "endpoint", "domain"),
)
_STORAGE = {"azureblobstorage": "blob", "azurestorage": "blob", "azurefilestorage": "file"}


class Service(NamedTuple):
    name: str
    #: Its type. For one that is not loaded, that of what uses it.
    kind: str
    #: Each of these is empty if it is not known.
    server: str = ""
    database: str = ""
    #: Where its files or resources are: a URL without its query or login, or a path.
    root: str = ""
    #: Why the server or database is not known.
    lack: str = ""
    #: For ODBC, its driver.
    driver: str = ""
    file: str = ""
    line: int = 0

    @property
    def is_own(self) -> bool:
        """Whether it is part of the workspace, and so on the feed's own system."""
        return self.kind == "SqlPool" or self.kind.lower() in _FABRIC_ITEMS

    @property
    def make(self) -> Make | None:
        """None for what speaks T-SQL."""
        if SPEAKS_TSQL.match(self.kind) or "sql server" in self.driver.lower():
            return None
        named = f"{self.kind} {self.driver}"
        more = (each for each in _MORE_MAKES if re.search(each.drivers, named, re.I))
        return make_of(named) or next(more, Make(self.kind, "", ""))


def _known(text: str) -> str:
    return "" if HOLE in text else text


def without_secrets(url: str) -> str:
    return re.split("[?#;]", re.sub(r"(?<=://)[^/]*@", "", url))[0]


def _root(kind: str, texts: dict[str, str]) -> str:
    settings = values_of(texts.get("connectionstring", ""), quotes=True)
    account = _known(settings.get("accountname") or texts.get("accountname", ""))
    urls = (*(texts.get(key.lower(), "") for key in _URL_KEYS), settings.get("accountendpoint", ""))
    root = without_secrets(next(filter(None, urls), ""))
    if account and kind in _STORAGE:
        root = f"https://{account}.{_STORAGE[kind]}.{settings.get('endpointsuffix', 'core.windows.net')}"
    elif host := without_secrets(texts.get("host", "")):
        root = host if re.search(r"[\\/]", host) else f"//{host}"
    if HOLE in re.sub(r"\A(?:\w+:)?[\\/]*", "", root).replace("\\", "/").partition("/")[0]:
        return ""
    return f"{root}/{texts['fileshare']}" if root and texts.get("fileshare") else root


def _fabric_item(step: ActivityStep, service: Service, texts: dict[str, str]) -> Service:
    """An item of the loaded workspace is a database of the feed's own system, as its SQL project is."""
    key, items = _known(texts.get("artifactid", "")), step.findings.library.items
    if item := items.get(fold(key)):
        return service._replace(database=item.name, root=f"//{item.name}")
    name = next((each for each in (key, service.name) if each and not _GUID.fullmatch(each)), "")
    is_loaded = any(fold(each.name) == fold(name) for each in items.values())
    server = "" if is_loaded else _known(texts.get("endpoint", ""))
    lack = "" if name else "is known only by its id" if key else "is known only at run time"
    name = name or key or service.kind
    return service._replace(name=name, server=server, database=name, root=f"//{name}", lack=lack)


def _described(step: ActivityStep, service: Service, properties: Json, passed: Json) -> Service:
    own = parameters.bound(part(properties, "parameters"), passed)
    evaluator, texts = step.evaluator.with_given(linkedservice=own), dict[str, str]()
    for key, setting in part(properties, "typeProperties").items():
        if not re.search("password|key|secret|token|credential|header", key, re.I):
            is_secure = word(setting, "type").lower() == "securestring"
            value = evaluator.value(get(setting, "value") if is_secure else setting)
            texts[key.lower()] = plain(as_text(value)).strip()
    service = service._replace(kind=word(properties, "type") or service.kind)
    if service.kind.lower() in _FABRIC_ITEMS:
        return _fabric_item(step, service, texts)
    text, root = texts.get("connectionstring", ""), _root(service.kind.lower(), texts)
    server, database = address_of(text)
    server = server or next(filter(None, map(texts.get, ("server", "host", "accountidentifier"))), "")
    server = without_secrets(server or root).rpartition("@")[2].split("://")[-1]
    server = re.sub(r"\Atcp:|,\s*1433\Z", "", server.partition("/")[0] if root else server, flags=re.I)
    database = database or texts.get("database") or texts.get("projectid") or texts.get("project", "")
    lack = ""
    if HOLE in server + database or not server:
        in_vault = word(properties, "typeProperties", "connectionString", "type") == "AzureKeyVaultSecret"
        lack = "is in Key Vault" if in_vault else "is known only at run time"
    driver = values_of(text, quotes=True).get("driver", "")
    return service._replace(
        server=_known(server), database=_known(database), root=root, lack=lack, driver=driver
    )


def service_of(step: ActivityStep, holder: Json, kind: str, given: dict[str, Any] | None = None) -> Service:
    """That of a dataset or an activity. `kind` is the holder's type, and `given` has `dataset()`."""
    evaluator = step.evaluator.with_given(**given or {})
    service = Service("", kind, file=step.outcome.place.file, line=line_of(holder))
    if pool := get(holder, "sqlPool"):
        name = _known(plain(as_text(evaluator.value(get(pool, "referenceName")))))
        return service._replace(
            name=name or "SQL pool",
            kind="SqlPool",
            database=name or "SQL pool",
            lack="" if name else "is known only at run time",
        )
    inline = part(holder, "linkedService") or part(holder, "connectionSettings")
    if properties := part(inline, "properties"):
        service = service._replace(name=word(inline, "name"))
        if part(properties, "typeProperties", "artifactId") or not get(properties, "externalReferences"):
            return _described(step, service, properties, {})
        if word(properties, "type").lower() in _FABRIC_ITEMS:
            return _described(step, service, properties, {})
        holder, service = properties, service._replace(kind=word(properties, "type") or kind)
    if connection := get(holder, "externalReferences", "connection"):
        name = _known(plain(as_text(evaluator.value(connection))))
        lack = "is kept in Fabric" if name else "is known only at run time"
        return service._replace(name=name or f"{kind} connection", lack=lack)
    reference = get(holder, "linkedServiceName") or inline
    written = reference if isinstance(reference, str) else get(reference, "referenceName")
    name = _known(plain(as_text(evaluator.value(written))))
    if not (found := step.find(LINKED_SERVICE, name)):
        return service._replace(name=name or f"{kind} connection", lack="is not in the loaded files")
    service = service._replace(name=found.name, file=found.file, line=found.line)
    return _described(step, service, found.properties, evaluator.value(part(reference, "parameters")))


def _has_alias(step: ActivityStep, service: Service, context: Context, database: str) -> bool:
    """Whether lineage.toml says what the service does not: its database, or its server if only that lacks."""
    if fold(context.database) != fold(database):
        return True
    if service.server or service.is_own:
        return False
    is_named = fold(context.system) != fold(service.name)
    return is_named and (database != DEFAULT_DATABASE or not step.findings.options.database)


def context_of(step: ActivityStep, service: Service, database: str = "") -> Context:
    """With no known server, the service's name stands for it, so that an alias can place it."""
    findings, options, make = step.findings, step.findings.options, service.make
    server = service.server or ("" if service.is_own else service.name)
    lack = service.lack or ("is known only at run time" if HOLE in database else "")
    database = _known(database) or service.database
    database = database or (DEFAULT_DATABASE if make or lack else options.database)
    context = step.database(server, database)
    if make:
        findings.makes[fold(context.system), fold(context.database)] = make
    elif lack and not _has_alias(step, service, context, database):
        why = f"the address of the connection {service.name} {lack}"
        findings.unplaced.setdefault(Name(*context[:2]), (why, service.file, service.line))
    return context
