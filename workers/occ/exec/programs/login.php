// Tries a login through WebDAV. Reads {username, password}; returns the answer's {status} line.
['username' => $username, 'password' => $password] = $order;
$request = [
    'method' => 'PROPFIND',
    'header' => ['Depth: 0', 'Host: localhost', 'Authorization: Basic ' . base64_encode("$username:$password")],
    'ignore_errors' => true,
    'follow_location' => false,
];
$url = 'http://127.0.0.1/remote.php/dav/files/' . rawurlencode($username) . '/';
$answer = fopen($url, 'r', false, stream_context_create(['http' => $request]));
return ['status' => $answer ? stream_get_meta_data($answer)['wrapper_data'][0] : 'no answer'];
