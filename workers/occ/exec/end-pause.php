// Lets users in, and deletes the backup that only a rollback could have used.
// It loads none of Nextcloud's code, so it works whatever state that is in.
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
echo "the pause has ended\n";

$data = 'data';
foreach (['config/config.php', ...glob('config/*.config.php')] as $file) {
    $CONFIG = [];
    include $file;
    $data = $CONFIG['datadirectory'] ?? $data;
}
echo remove("$data/.operator-rollback") ? "nothing is left\n" : '';
