// Lets users in, and deletes the backup that only a rollback could have used.
function remove(string $path): bool
{
    if (is_link($path) || !is_dir($path)) {
        return !(is_link($path) || file_exists($path)) || unlink($path);
    }
    foreach (array_diff(scandir($path) ?: [], ['.', '..']) as $name) {
        remove("$path/$name");
    }
    return rmdir($path);
}

if (!remove('config/.operator-pause')) {
    exit(1);
}
// After an echo, Nextcloud would take its config.php for damaged.
fwrite(STDOUT, "the pause has ended\n");

try {
    require './lib/base.php';
    $data = OCP\Server::get(OCP\IConfig::class)->getSystemValue('datadirectory', 'data');
    echo remove("$data/.operator-rollback") ? "nothing is left\n" : '';
} catch (Throwable $error) {
    echo $error->getMessage(), "\n";
}
return 0;
