-- A step of a load from Python. Each list is a JSON array of rows.
CREATE OR ALTER PROCEDURE dbo.Save_Lineage_Objects
    @FeedID int,
    @Now datetime2(6),
    @Ended nvarchar(max),
    @Revised nvarchar(max),
    @Added nvarchar(max)
AS
BEGIN
    SET NOCOUNT, XACT_ABORT ON;

    INSERT dbo.DataObjectHistory (
        ObjectID, EntityID, ProcessID, Kind, DataType, [Description], Tags, Details, FilePath, LineNumber,
        FeedID, CreatedDt, EndedDt
    )
    SELECT
        x.ObjectID, x.EntityID, x.ProcessID,
        x.Kind, x.DataType, x.[Description], x.Tags, x.Details, x.FilePath, x.LineNumber, x.FeedID, x.CreatedDt, @Now
    FROM dbo.DataObject AS x
    JOIN OPENJSON(@Ended) WITH (ObjectID bigint '$') AS ended ON ended.ObjectID = x.ObjectID;

    DELETE x
    FROM dbo.DataObject AS x
    JOIN OPENJSON(@Ended) WITH (ObjectID bigint '$') AS ended ON ended.ObjectID = x.ObjectID;

    UPDATE x
    SET FilePath = revised.FilePath, LineNumber = revised.LineNumber
    FROM dbo.DataObject AS x
    JOIN OPENJSON(@Revised) WITH (
        ObjectID bigint '$[0]', FilePath nvarchar(max) '$[1]', LineNumber int '$[2]'
    ) AS revised ON revised.ObjectID = x.ObjectID;

    INSERT dbo.DataObject (
        EntityID, ProcessID, Kind, DataType, [Description], Tags, Details, FilePath, LineNumber, FeedID, CreatedDt
    )
    SELECT EntityID, ProcessID, Kind, DataType, Remark, Tags, Details, FilePath, LineNumber, @FeedID, @Now
    FROM OPENJSON(@Added) WITH (
        EntityID int '$[0]', ProcessID int '$[1]', Kind varchar(20) '$[2]', DataType nvarchar(max) '$[3]',
        Remark nvarchar(max) '$[4]', Tags nvarchar(max) '$[5]', Details nvarchar(max) '$[6]',
        FilePath nvarchar(max) '$[7]', LineNumber int '$[8]'
    ) AS added;
END;
