-- Everything upstream of a column, or with no @Column of each column of the table.
CREATE OR ALTER PROCEDURE dbo.Get_Data_Origin
    @System nvarchar(800), @Database nvarchar(800), @Table nvarchar(800),
    @Column nvarchar(800) = NULL, @Schema nvarchar(800) = NULL, @MaxDepth int = NULL
AS
EXEC dbo.Trace_Data_Lineage 0, @System, @Database, @Table, @Column, @Schema, @MaxDepth;
