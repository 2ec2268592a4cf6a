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
GO
CREATE SEQUENCE dbo.Numbers AS int;
GO
CREATE TYPE dbo.Phone FROM varchar(20) NOT NULL;
GO
CREATE TABLE dbo.Buyer (
    Id int NOT NULL DEFAULT NEXT VALUE FOR dbo.Numbers, Email nvarchar(max), Code char(3) NOT NULL UNIQUE,
    Credit decimal(18, 2) CHECK (Credit >= 0), Phone dbo.Phone, Joined datetime2(3), Rate numeric(9, 0),
    LastSale int REFERENCES dbo.Sale (Id), CONSTRAINT PK_Buyer PRIMARY KEY (Id));
GO
CREATE INDEX IX_Buyer ON dbo.Buyer (Joined DESC) INCLUDE (Phone) WHERE Rate > 0;
GO
CREATE COLUMNSTORE INDEX IX_Audit ON dbo.Audit (Qty);
GO
CREATE FUNCTION dbo.Mine (@code char(3)) RETURNS TABLE WITH SCHEMABINDING AS RETURN SELECT 1 AS Yes WHERE @code = 'a';
GO
CREATE SECURITY POLICY dbo.OwnBuyers ADD FILTER PREDICATE dbo.Mine(Code) ON dbo.Buyer;
GO
EXEC sp_addextendedproperty N'MS_Description', N'Those who''ve bought', N'SCHEMA', N'dbo', N'TABLE', N'Buyer';
GO
EXEC sp_addextendedproperty N'MS_Description', N'For receipts', N'SCHEMA', N'dbo', N'TABLE', N'Buyer', N'COLUMN', N'Email';
GO
EXEC sp_addextendedproperty N'MS_Description', N'Copies', N'SCHEMA', N'dbo', N'PROCEDURE', N'Copy';
GO
EXEC sp_addextendedproperty N'MS_Description', N'Logs', N'SCHEMA', N'dbo', N'TABLE', N'Sale', N'TRIGGER', N'Sale_Audit';
GO
EXEC sp_addextendedproperty N'MS_Description', N'By day', N'SCHEMA', N'dbo', N'TABLE', N'Buyer', N'INDEX', N'IX_Buyer';
GO
ADD SENSITIVITY CLASSIFICATION TO dbo.Buyer.Email WITH (LABEL = 'Confidential', INFORMATION_TYPE = 'Contact Info');
GO
CREATE TABLE dbo.PastRate (Id int NOT NULL, Since datetime2 NOT NULL, Until datetime2 NOT NULL);
GO
CREATE TABLE dbo.Rate (
    Id int PRIMARY KEY, Since datetime2 GENERATED ALWAYS AS ROW START, Until datetime2 GENERATED ALWAYS AS ROW END,
    PERIOD FOR SYSTEM_TIME (Since, Until)) WITH (SYSTEM_VERSIONING = ON (HISTORY_TABLE = dbo.PastRate));
GO
CREATE FULLTEXT CATALOG Words;
GO
CREATE FULLTEXT INDEX ON dbo.Buyer (Email) KEY INDEX PK_Buyer ON Words;
