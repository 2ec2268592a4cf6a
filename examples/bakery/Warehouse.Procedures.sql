USE Warehouse;
GO

CREATE PROCEDURE etl.StageSales @Since date
AS
DECLARE @Shop sysname = N'Shop';
DECLARE @Sql nvarchar(max) = CONCAT(
    N'INSERT stg.Sale
      SELECT CAST(r.SoldAt AS date), l.ProductID, l.Quantity, l.Quantity * l.UnitPrice
      FROM ', QUOTENAME(@Shop), N'.dbo.Receipt AS r
      JOIN ', QUOTENAME(@Shop), N'.dbo.ReceiptLine AS l ON l.ReceiptID = r.ReceiptID
      WHERE r.Voided = 0 AND r.SoldAt >= @Since');

TRUNCATE TABLE stg.Sale;
EXEC sp_executesql @Sql, N'@Since date', @Since;
GO

CREATE PROCEDURE etl.LoadProducts
AS
MERGE dw.Product AS known
USING stg.ShopProduct AS shop ON shop.ProductID = known.ProductID
WHEN MATCHED THEN
    UPDATE SET Name = shop.Name, Category = ISNULL(shop.Category, N'Other'), UnitCost = shop.UnitCost
WHEN NOT MATCHED THEN
    INSERT VALUES (shop.ProductID, shop.Name, ISNULL(shop.Category, N'Other'), shop.UnitCost);
GO

CREATE PROCEDURE etl.LoadSales
AS
SELECT SoldOn, ProductID, SUM(Quantity) AS Quantity, SUM(Amount) AS Revenue
INTO #Daily
FROM stg.Sale
GROUP BY SoldOn, ProductID;

INSERT dw.Sale (SoldOn, ProductKey, Quantity, Revenue, Cost)
SELECT d.SoldOn, p.ProductKey, d.Quantity, d.Revenue, d.Quantity * p.UnitCost
FROM #Daily AS d
JOIN dw.Product AS p ON p.ProductID = d.ProductID;
