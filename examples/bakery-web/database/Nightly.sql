EXEC msdb.dbo.sp_add_job @job_name = N'Nightly';
EXEC msdb.dbo.sp_add_jobstep @job_name = N'Nightly', @step_name = N'Load',
    @database_name = N'Warehouse', @command = N'EXEC dw.LoadWebSales';
EXEC msdb.dbo.sp_add_jobschedule @job_name = N'Nightly', @name = N'Each night',
    @freq_type = 4, @freq_interval = 1, @active_start_time = 20000;
