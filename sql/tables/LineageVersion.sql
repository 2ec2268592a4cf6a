-- Also the mark that install made the other objects of this database.
IF OBJECT_ID(N'dbo.LineageVersion') IS NULL
    CREATE TABLE dbo.LineageVersion (
        LineageFormat int NOT NULL CONSTRAINT PK_LineageVersion PRIMARY KEY,
        InstalledDt datetime2(6) NOT NULL CONSTRAINT DF_LineageVersion_InstalledDt DEFAULT SYSUTCDATETIME()
    );
