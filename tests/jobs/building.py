"""Short ways to write and read job scripts."""

from tests.tsql.cases import read

COPY = "INSERT dst (x) SELECT a FROM src"


def literal(value):
    if isinstance(value, str) and not value.startswith("@"):
        return "N'" + value.replace("'", "''") + "'"
    return str(value)


def call(procedure, **values):
    return (
        f"EXEC msdb.dbo.sp_{procedure} " + ", ".join(f"@{k} = {literal(v)}" for k, v in values.items()) + "\n"
    )


def job(name="J", **values):
    return call("add_job", job_name=name, **values)


def step(name="S", command=COPY, **values):
    owner = {} if "job_id" in values else {"job_name": "J"}
    return call(
        "add_jobstep", **owner | {"step_name": name, "database_name": "db", "command": command} | values
    )


def jobs(reading):
    return {each.process: each for each in reading.objects if each.kind == "job"}


def moved(reading):
    return {(f.source.column, f.target.column, f.process) for f in reading.flows if f.kind == "direct"}


def calls(reading):
    return {(each.process, str(each.name)) for each in reading.usages if each.use == "call"}


def causes(reading):
    return [each.cause for each in reading.problems]


def order(*texts):
    """Each step of the job J with those before it, by their own names."""
    return {each.process[4:]: "".join(p[4:] for p in each.after) for each in jobs(read(*texts))["J"].steps}
