"""DAX: what each measure, calculated column and calculated table is made from."""
