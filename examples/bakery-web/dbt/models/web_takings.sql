{{ config(materialized='table') }}

select SoldOn as sold_on, sum(Net) as takings
from {{ source('dw', 'WebSale') }}
group by SoldOn
