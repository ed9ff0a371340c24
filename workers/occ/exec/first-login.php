// Logs in once, because a user's first login takes seconds. Reads {url, login}; prints the status.
$order = json_decode(stream_get_contents(STDIN), true);
$request = [
    'method' => 'PROPFIND',
    'header' => ['Depth: 0', 'Host: localhost', 'Authorization: Basic ' . $order['login']],
    'ignore_errors' => true,
    'follow_location' => false,
];
$answer = fopen($order['url'], 'r', false, stream_context_create(['http' => $request]));
echo $answer ? stream_get_meta_data($answer)['wrapper_data'][0] : 'no answer';
