version: 2

sources:
  - name: till
    tables:
      - name: Sale

exposures:
  - name: morning_board
    type: dashboard
    owner:
      name: Bakery
    depends_on:
      - ref('daily_sales')
