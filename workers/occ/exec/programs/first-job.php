// Has Nextcloud run one background job, as the first page in a browser would. Until a job has run, the
// admin page shows an error, and cron may be five minutes away.
$request = ['header' => 'Host: localhost', 'ignore_errors' => true, 'timeout' => 20];
@file_get_contents('http://127.0.0.1/cron.php', false, stream_context_create(['http' => $request]));
return 0;
