version: 2

sources:
  - name: dw
    tables:
      - name: WebSale
