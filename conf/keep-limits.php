// Keeps each app's limit to groups, which Nextcloud forgets when it disables the app. It runs ahead of
// an occ command, with Nextcloud loaded. It notes the limits, and adds those of its app to the `$argv`
// of an app:enable, whose app must come last.
$settings = OCP\Server::get(OCP\IAppConfig::class);
$noted = $settings->searchValues('operator_groups', false, $settings::VALUE_STRING);
foreach ($settings->searchValues('enabled', false, $settings::VALUE_STRING) as $app => $for) {
    if ($for === 'yes' && isset($noted[$app])) {
        $settings->deleteKey($app, 'operator_groups');
    } elseif (str_starts_with($for, '[') && $for !== ($noted[$app] ?? null)) {
        $settings->setValueString($app, 'operator_groups', $for);
    }
}

$enabling = array_search('app:enable', $argv, true);
$limit = $enabling ? $settings->getValueString(end($argv), 'operator_groups') : '';
if ($limit !== '') {
    // occ passes over a group that is gone, and takes no group to mean everybody.
    OCP\Server::get(OCP\App\IAppManager::class)->loadApps();
    $exists = OCP\Server::get(OCP\IGroupManager::class)->groupExists(...);
    $groups = array_filter(json_decode($limit), $exists) ?: throw new Exception(
        "it was limited to the groups $limit, which are gone; enable it in Nextcloud");
    array_splice($argv, $enabling + 1, 0, substr_replace($groups, '--groups=', 0, 0));
}
