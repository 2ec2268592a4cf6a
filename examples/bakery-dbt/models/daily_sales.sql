{{ config(materialized='table') }}

select sold_on, sum(amount) as takings
from {{ ref('stg_sales') }}
group by sold_on
