"""Writes small packages in the form that Visual Studio saves."""

from xml.sax.saxutils import escape, quoteattr

DTS = 'xmlns:DTS="www.microsoft.com/SqlServer/Dts"'


def tag(element, *children, **attributes):
    """`DTS_` in a name stands for that prefix."""
    element = element.replace("DTS_", "DTS:")
    written = "".join(f" {k.replace('DTS_', 'DTS:')}={quoteattr(str(v))}" for k, v in attributes.items())
    return f"<{element}{written}>{''.join(children)}</{element}>\n"


def settings(**values):
    return tag("properties", *(tag("property", escape(str(v)), name=k) for k, v in values.items()))


def expressions(**values):
    return "".join(tag("DTS_PropertyExpression", escape(v), DTS_Name=k) for k, v in values.items())


def lineage(column):
    """`s.a` is the column a that the component s makes."""
    return "{}.Outputs[out].Columns[{}]".format(*column.split("."))


def ref(column):
    return f"#{{{lineage(column)}}}"


def manager(name, text, kind="OLEDB", **worked_out):
    data = tag("DTS_ObjectData", tag("DTS_ConnectionManager", DTS_ConnectionString=text))
    names = {"DTS_ObjectName": name, "DTS_DTSID": f"{{{name}}}", "DTS_CreationName": kind}
    return tag("DTS_ConnectionManager", expressions(**worked_out), data, **names)


class Part:
    """A component. Each call adds an input or an output."""

    def __init__(self, name, kind, connection="", **values):
        self.name, self.kind, self.connection, self.values = name, kind, connection, values
        self.inputs, self.outputs, self.paths = [], [], []

    def takes(self, start, *columns, outside=()):
        """A column is its name, then its properties, then its attributes. `outside` names what each fills."""
        own, listed = f"{self.name}.Inputs[{len(self.inputs)}]", []
        for at, each in enumerate(columns):
            column, values, attributes = (each, {}, {}) if isinstance(each, str) else (*each, {})[:3]
            fills = {"externalMetadataColumnId": f"{own}.{outside[at]}"} if outside else {}
            names = {"refId": f"{own}.Columns[{column}]", "cachedName": column.split(".")[1]}
            listed.append(
                tag(
                    "inputColumn",
                    settings(**values),
                    lineageId=lineage(column),
                    **names,
                    **fills,
                    **attributes,
                )
            )
        others = (tag("externalMetadataColumn", refId=f"{own}.{name}", name=name) for name in outside)
        self.inputs.append(
            tag("input", tag("inputColumns", *listed), tag("externalMetadataColumns", *others), refId=own)
        )
        self.paths.append(tag("path", startId=start if "." in start else f"{start}.out", endId=own))
        return self

    def gives(self, output="out", sync=False, test=None, outside=False, error=False, **columns):
        own = f"{self.name}.{output}"
        listed = (
            tag(
                "outputColumn",
                settings(**values),
                name=name,
                dataType="i4",
                lineageId=lineage(f"{self.name}.{name}"),
                **({"externalMetadataColumnId": f"{own}.{name}"} if outside else {}),
            )
            for name, values in columns.items()
        )
        others = (
            tag("externalMetadataColumn", refId=f"{own}.{name}", name=name) for name in columns if outside
        )
        attributes = {"synchronousInputId": f"{self.name}.Inputs[0]"} if sync else {}
        children = (
            settings(**test or {}),
            tag("outputColumns", *listed),
            tag("externalMetadataColumns", *others),
        )
        self.outputs.append(tag("output", *children, refId=own, isErrorOut=error, **attributes))
        return self

    def __str__(self):
        used = tag("connection", connectionManagerRefId=self.connection) if self.connection else ""
        kind = self.kind if "." in self.kind or "{" in self.kind else f"Microsoft.{self.kind}"
        children = (tag("connections", used), tag("inputs", *self.inputs), tag("outputs", *self.outputs))
        return tag("component", settings(**self.values), *children, name=self.name, componentClassID=kind)


def own(name):
    return f"Package.ConnectionManagers[{name}]"


DB = own("db")


def source(name, columns, kind="OLEDBSource", connection=DB, **values):
    return Part(name, kind, connection, **values).gives(
        outside=True, **{each: {} for each in columns.split()}
    )


def table(name, written, columns):
    return source(name, columns, AccessMode=0, OpenRowset=written, SqlCommand="SELECT stale FROM stale")


def destination(start, written="[dbo].[dst]", kind="OLEDBDestination", connection=DB, values=None, **columns):
    values = {"AccessMode": 3, "OpenRowset": written} if values is None else values
    return Part(f"into {written}", kind, connection, **values).takes(
        start, *columns.values(), outside=list(columns)
    )


def task(name, *children, data="", kind="Microsoft.Task", **attributes):
    names = {"DTS_refId": name, "DTS_ObjectName": name, "DTS_ExecutableType": kind}
    return tag("DTS_Executable", *children, tag("DTS_ObjectData", data) * bool(data), **names, **attributes)


def data_flow(*parts, name="Flow", more="", **attributes):
    paths = tag("paths", *(path for part in parts for path in part.paths))
    return task(
        name, more, data=tag("pipeline", tag("components", *map(str, reversed(parts))), paths), **attributes
    )


def sql(name, text, *bindings, more="", **attributes):
    return task(
        name,
        more,
        data=tag("SqlTaskData", *bindings, Connection="{db}", SqlStatementSource=text, **attributes),
    )


def variable(name, value="", expression=""):
    worked_out = {"DTS_EvaluateAsExpression": "True", "DTS_Expression": expression} if expression else {}
    saved = tag("DTS_VariableValue", escape(value))
    return tag(
        "DTS_Variable",
        saved,
        DTS_Namespace="User",
        DTS_ObjectName=name,
        DTS_DTSID=f"{{{name}}}",
        **worked_out,
    )


def in_turn(*tasks):
    return tag("DTS_Executables", *tasks)


def package(*tasks, managers=(), variables=(), more=""):
    own_database = manager("db", "Data Source=.;Initial Catalog=db;Provider=SQLNCLI11.1")
    inside = (
        tag("DTS_Property", "8", DTS_Name="PackageFormatVersion"),
        tag("DTS_ConnectionManagers", own_database, *managers),
        tag("DTS_Variables", *variables),
        in_turn(*tasks),
        more,
    )
    return f'<?xml version="1.0"?>\n<DTS:Executable {DTS}>\n{"".join(inside)}</DTS:Executable>'
