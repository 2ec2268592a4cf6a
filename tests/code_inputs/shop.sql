-- shop.xml is the model.xml that Microsoft's DacFx wrote for these batches, without this line.
CREATE TABLE dbo.Sale (
    Id int IDENTITY PRIMARY KEY, Qty int, Price money, Total AS Qty * Price PERSISTED, Stamp rowversion);
GO
CREATE TABLE dbo.[Odd]]Name] (
    Id int PRIMARY KEY, Amount money,
    Since datetime2 GENERATED ALWAYS AS ROW START HIDDEN, Until datetime2 GENERATED ALWAYS AS ROW END HIDDEN,
    PERIOD FOR SYSTEM_TIME (Since, Until));
GO
CREATE TABLE dbo.Audit (Qty int);
GO
CREATE TYPE dbo.Ids AS TABLE (Id int);
GO
CREATE SYNONYM dbo.Sales FOR dbo.Sale;
GO
CREATE VIEW dbo.Big (SaleId) AS SELECT Id FROM dbo.Sales WITH CHECK OPTION;
GO
CREATE FUNCTION dbo.Prices () RETURNS TABLE AS RETURN (SELECT Price FROM dbo.Sale -- each
);
GO
CREATE FUNCTION dbo.Counts () RETURNS @t TABLE (N int) AS BEGIN INSERT @t SELECT Qty FROM dbo.Sale; RETURN; END
GO
CREATE FUNCTION dbo.Twice (@n money) RETURNS money AS BEGIN RETURN @n * 2; END
GO
-- Copies the totals.
CREATE PROCEDURE dbo.Copy @ids dbo.Ids READONLY
AS
INSERT dbo.[Odd]]Name] SELECT Id, Total FROM dbo.Sale;
GO
CREATE TRIGGER dbo.Sale_Audit ON dbo.Sale AFTER INSERT AS INSERT dbo.Audit SELECT Qty FROM inserted;
