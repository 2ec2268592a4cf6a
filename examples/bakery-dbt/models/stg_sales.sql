select
    SaleId as sale_id,
    Quantity * UnitPrice as amount,
    SoldOn as sold_on
from {{ source('till', 'Sale') }}
