// The baseline of a complete handover: its steps in one start of PHP, with nothing noted or checked.
define('OC_CONSOLE', 1);
$steps = json_decode(stream_get_contents(STDIN), true);
require './lib/base.php';
$console = OCP\Server::get(OC\Console\Application::class);
$console->loadCommands(
    new Symfony\Component\Console\Input\ArgvInput(['occ']),
    new Symfony\Component\Console\Output\ConsoleOutput(),
);
$console->setAutoExit(false);
$occ = function (string ...$words) use ($console): void {
    $console->run(new Symfony\Component\Console\Input\ArgvInput(['occ', '-n', ...$words])) === 0 || exit(1);
};

['username' => $admin, 'password' => $password, 'email' => $email] = $steps['login'];
extension_loaded('imagick') && Imagick::setResourceLimit(Imagick::RESOURCETYPE_WIDTH, 1); // as the operator does
putenv("OC_PASS=$password");
$occ('user:add', '--password-from-env', '--group=admin', $admin);
OC_Util::tearDownFS(); // or the logo would be taken for one of that account's files
$occ('user:setting', $admin, 'settings', 'email', $email);
$occ('user:delete', $steps['generated']);
$occ('app:enable', ...$steps['apps']);
foreach ($steps['groups'] as $group) {
    $occ('group:add', $group['id'], "--display-name=$group[displayName]");
}
file_put_contents('/tmp/logo.svg', base64_decode($steps['logo']));
$occ('theming:config', 'logo', '/tmp/logo.svg');
$occ('theming:config', 'name', $steps['name']);
$occ('theming:config', 'slogan', $steps['slogan']);
$occ('theming:config', 'primary_color', $steps['primaryColor']);

$config = OCP\Server::get(OCP\IConfig::class);
foreach (array_merge_recursive($steps['settings'], ['files' => ['default_quota' => '5 GB']]) as $app => $values) {
    foreach ($values as $key => $value) {
        $config->setAppValue($app, $key, $value);
    }
}
$config->setSystemValues([
    'trusted_domains' => ['localhost', ...$steps['hosts']],
    'overwrite.cli.url' => "https://{$steps['hosts'][0]}",
    'cache_app_config' => null,
]);
