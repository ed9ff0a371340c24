// Finds the enabled apps that an upgrade would disable. Reads {version}; returns {stranded, store}.
// Not apps.json, from which Nextcloud would then install apps for the wrong version.
const CACHE_FILE = 'operator-apps.json';

/** @return list<string> the apps with a release for that version; none if the store does not answer */
function in_store(string $version): array
{
    // After a failure, Nextcloud would not ask again for five minutes.
    OCP\Server::get(OCP\IAppConfig::class)->deleteKey('settings', 'appstore-fetcher-lastFailure');
    $fetcher = OCP\Server::get(OC\App\AppStore\Fetcher\AppFetcher::class);
    $fetcher->setVersion($version, CACHE_FILE, false);
    $ids = array_column($fetcher->get(), 'id');

    // The upgrade needs the store itself, so the next check must not be answered from this file.
    $cache = OCP\Server::get(OCP\Files\AppData\IAppDataFactory::class)->get('appstore')->getFolder('/');
    if ($cache->fileExists(CACHE_FILE)) {
        $cache->getFile(CACHE_FILE)->delete();
    }
    return $ids;
}

require './lib/base.php';
$version = $order['version'];
$apps = OCP\Server::get(OCP\App\IAppManager::class);
$config = OCP\Server::get(OCP\IConfig::class);
// An app that was enabled by force is enabled again, and one without code is lost already.
$unfit = array_filter(
    array_diff(
        array_column($apps->getIncompatibleApps($version), 'id'),
        $config->getSystemValue('app_install_overwrite', []),
    ),
    fn (string $id): bool => !$apps->isShipped($id) && $apps->getAppInfo($id) !== null,
);
$is_on = $config->getSystemValue('appstoreenabled', true);
$offered = $unfit && $is_on ? in_store($version) : [];
return [
    'stranded' => array_values(array_diff($unfit, $offered)),
    'store' => $offered ? 'answered' : ($is_on ? 'silent' : 'off'),
];
