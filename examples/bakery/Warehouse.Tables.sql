USE Warehouse;
GO

CREATE SYNONYM stg.ShopProduct FOR Shop.dbo.Product;

CREATE TABLE stg.Sale (SoldOn date, ProductID int, Quantity int, Amount money);

CREATE TABLE dw.Product (
    ProductKey int IDENTITY PRIMARY KEY,
    ProductID int NOT NULL,
    Name nvarchar(60) NOT NULL,
    Category nvarchar(30) NOT NULL,
    UnitCost money NOT NULL
);

CREATE TABLE dw.Sale (SoldOn date, ProductKey int, Quantity int, Revenue money, Cost money);
GO

CREATE VIEW report.Margin AS
SELECT s.SoldOn, p.Category, SUM(s.Revenue) AS Revenue, SUM(s.Revenue - s.Cost) AS Margin
FROM dw.Sale AS s
JOIN dw.Product AS p ON p.ProductKey = s.ProductKey
GROUP BY s.SoldOn, p.Category;
