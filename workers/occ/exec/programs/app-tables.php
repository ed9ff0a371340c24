// Makes the tables of the shipped apps that have never been enabled, which is the slow part of enabling one.
// The apps stay as they are. Nextcloud notes each migration, and later runs only those that are newer.
require './lib/base.php';
$apps = OCP\Server::get(OCP\App\IAppManager::class);
foreach (array_diff($apps->getAllAppsInAppsFolders(), array_keys($apps->getAppInstalledVersions())) as $app) {
    if ($apps->isShipped($app) && is_dir($apps->getAppPath($app) . '/lib/Migration')) {
        OC_App::registerAutoloading($app, $apps->getAppPath($app));
        (new OC\DB\MigrationService($app, OCP\Server::get(OC\DB\Connection::class)))->migrateSchemaOnly();
    }
}
return 0;
