// For php -r. The first line of the input is an order, whose `scripts` are run with it in $order.
$order = json_decode(fgets(STDIN), true);
try {
    chdir('/var/www/html');
    foreach ($order['scripts'] as $script) {
        eval("?>$script");
    }
} catch (Throwable $error) {
    fwrite(STDERR, $error->getMessage() . "\n");
    exit(1);
}
