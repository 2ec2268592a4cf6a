-- The tills of a small chain of bakeries write to this database.
USE Shop;
GO

CREATE TABLE dbo.Product (
    ProductID int IDENTITY PRIMARY KEY,
    Name nvarchar(60) NOT NULL,
    Category nvarchar(30) NULL,
    UnitCost money NOT NULL
);

CREATE TABLE dbo.Receipt (
    ReceiptID int IDENTITY PRIMARY KEY,
    SoldAt datetime2 NOT NULL,
    Voided bit NOT NULL
);

CREATE TABLE dbo.ReceiptLine (
    ReceiptID int NOT NULL REFERENCES dbo.Receipt,
    ProductID int NOT NULL REFERENCES dbo.Product,
    Quantity int NOT NULL,
    UnitPrice money NOT NULL
);
