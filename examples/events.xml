<events>
<event name="sql_statement_completed" package="sqlserver" timestamp="2025-03-01T08:00:00.000Z">
  <action name="session_id"><value>51</value></action>
  <action name="database_name"><value>Shop</value></action>
  <data name="statement"><value>INSERT dbo.Mailing (Address) SELECT Email FROM dbo.Customer WHERE City = 'Leeds'</value></data>
</event>
</events>
