<?php
// Takes the place of Apache's rewrite rules: picks the script that answers a path.

$path = explode('?', $_SERVER['REQUEST_URI'])[0];
$script = preg_match('#^/(status|remote|ocs/v2)\.php(/|$)#', $path, $match) ? $match[1] : 'index';
require "{$_SERVER['DOCUMENT_ROOT']}/$script.php";
