"""Writes a seeded warehouse of T-SQL: a file for each table, and one for each procedure that fills one."""

import random
from pathlib import Path

_COLUMNS = 12
_SOURCES = 10

_PROCEDURE = """CREATE PROCEDURE etl.Load{n} @Since date
AS
BEGIN
    SET NOCOUNT ON;
    SELECT a.Id, {picked}
    INTO #Work
    FROM dw.T{first} AS a
    LEFT JOIN dw.T{second} AS b ON b.Id = a.Id
    WHERE a.C0 >= @Since AND EXISTS (SELECT 1 FROM dw.T{third} AS c WHERE c.Id = a.Id);

    UPDATE w SET C1 = c.C1 FROM #Work AS w JOIN dw.T{third} AS c ON c.Id = w.Id;

    WITH Latest AS (SELECT *, ROW_NUMBER() OVER (PARTITION BY Id ORDER BY C0 DESC) AS Place FROM #Work)
    INSERT INTO dw.T{n} (Id, {columns})
    SELECT Id, {columns} FROM Latest WHERE Place = 1;

    MERGE INTO dw.T{n} AS t
    USING dw.T{second} AS s ON s.Id = t.Id
    WHEN MATCHED THEN UPDATE SET t.C2 = s.C2
    WHEN NOT MATCHED THEN INSERT (Id, C2) VALUES (s.Id, s.C2);
END
"""
_FORMS = ("a.{0}", "b.{0}", "ISNULL(a.{0}, b.{0})", "CASE WHEN a.Id > 0 THEN a.{0} * 2 ELSE b.{0} END")


def write(folder: Path, procedures: int) -> Path:
    chance, names = random.Random(1), [f"C{at}" for at in range(_COLUMNS)]
    folder.mkdir()
    for n in range(procedures + _SOURCES):
        (folder / f"T{n}.sql").write_text(f"CREATE TABLE dw.T{n} (Id int, {' int, '.join(names)} int);\n")
        if n >= _SOURCES:
            first, second, third = chance.sample(range(n), 3)
            picked = ",\n        ".join(f"{chance.choice(_FORMS).format(name)} AS {name}" for name in names)
            text = _PROCEDURE.format(
                n=n, first=first, second=second, third=third, picked=picked, columns=", ".join(names)
            )
            (folder / f"Load{n}.sql").write_text(text)
    return folder
