USE Warehouse;
GO
CREATE TABLE stg.WebOrder (SoldOn date, Amount money);
CREATE TABLE dw.WebSale (SoldOn date NOT NULL, Net money NOT NULL);
GO
CREATE PROCEDURE dw.LoadWebSales AS
INSERT dw.WebSale (SoldOn, Net)
SELECT SoldOn, Amount / 1.2
FROM stg.WebOrder;
