// Runs an occ command in a start that other calls share. The first call fixes the list of commands.
$console = OCP\Server::get(OC\Console\Application::class);
if (!defined('OPERATOR_HAS_COMMANDS')) {
    define('OPERATOR_HAS_COMMANDS', true);
    $console->loadCommands(
        new Symfony\Component\Console\Input\ArgvInput($argv),
        new Symfony\Component\Console\Output\ConsoleOutput(),
    );
    $console->setAutoExit(false);
}

// ImageMagick takes 0.3 s to draw a new account's avatar. If it may not, Nextcloud uses GD, in a tenth of that.
if (in_array('user:add', $argv, true) && extension_loaded('imagick')) {
    $width = Imagick::getResourceLimit(Imagick::RESOURCETYPE_WIDTH);
    Imagick::setResourceLimit(Imagick::RESOURCETYPE_WIDTH, 1);
}
$exit_code = $console->run(new Symfony\Component\Console\Input\ArgvInput($argv));
isset($width) && Imagick::setResourceLimit(Imagick::RESOURCETYPE_WIDTH, (int) $width);

// user:add leaves the file system rooted at its top, and a logo would then be taken for a user's file.
if (class_exists(OC\Files\Filesystem::class, false) && OC\Files\Filesystem::$loaded) {
    OC_Util::tearDownFS();
}
return $exit_code;
