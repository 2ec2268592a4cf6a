-- Waits for other writers. The lock lasts until the caller's transaction ends.
CREATE OR ALTER PROCEDURE dbo.Lock_Data_Lineage
AS
BEGIN
    SET NOCOUNT ON;
    DECLARE @Result int;

    EXEC @Result = sys.sp_getapplock
        @Resource = N'DataLineage', @LockMode = 'Exclusive', @LockOwner = 'Transaction', @LockTimeout = 600000;
    IF @Result < 0
        THROW 50000, N'Another writer holds the lineage tables. Try again when it has finished.', 1;
END;
