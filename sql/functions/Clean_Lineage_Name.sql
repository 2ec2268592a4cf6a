-- A name without the spaces, tabs, line ends or [brackets] around it. NULL is the empty name.
CREATE OR ALTER FUNCTION dbo.Clean_Lineage_Name (@Name nvarchar(max))
RETURNS nvarchar(max)
-- Inlined, the SUBSTRING could be worked out before its IF, and fail on a name of one letter.
WITH INLINE = OFF
AS
BEGIN
    DECLARE @Blanks nvarchar(4) = N' ' + NCHAR(9) + NCHAR(10) + NCHAR(13);

    SET @Name = REPLACE(COALESCE(@Name, N'') COLLATE Latin1_General_100_BIN2, NCHAR(160), N' ');
    SET @Name = TRIM(@Blanks FROM @Name COLLATE Latin1_General_100_BIN2);
    IF @Name COLLATE Latin1_General_100_BIN2 LIKE N'[[]%]' AND CHARINDEX(N'].[', @Name) = 0
        SET @Name = TRIM(REPLACE(SUBSTRING(@Name, 2, LEN(@Name) - 2) COLLATE Latin1_General_100_BIN2, N']]', N']'));
    RETURN @Name;
END;
