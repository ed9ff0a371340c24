// Reads {changes: [{key, isImage, value}]}, where an image is in base64, and no value resets the key. Each
// change makes browsers reload. Returns {refused, type} if Nextcloud does not take an image, before any change.
OCP\Server::get(OCP\App\IAppManager::class)->loadApps() || throw new Exception('Nextcloud is in maintenance mode');
$theming = OCP\Server::get(OCA\Theming\ThemingDefaults::class);
$images = OCP\Server::get(OCA\Theming\ImageManager::class);

$files = [];
foreach ($order['changes'] as $change) {
    if ($change['isImage'] && isset($change['value'])) {
        $file = $files[$change['key']] = tmpfile();
        $bytes = base64_decode($change['value']);
        if (!$file || fwrite($file, $bytes) !== strlen($bytes)) {
            throw new Exception('There is no room for a temporary file');
        }
        $type = mime_content_type(stream_get_meta_data($file)['uri']);
        if (!in_array($type, $images->getSupportedUploadImageFormats($change['key']), true)) {
            return ['refused' => $change['key'], 'type' => $type];
        }
    }
}

// Nextcloud gives each background its mean colour, which is what undoing the colour returns. Any other was
// chosen by somebody, and outlasts the image.
$takeChosenColor = function () use ($theming): ?string {
    $color = OCP\Server::get(OCP\IAppConfig::class)->getValueString('theming', 'background_color');
    return $color === '' || $color === $theming->undo('background_color') ? null : $color;
};

foreach ($order['changes'] as $change) {
    $key = $change['key'];
    $chosenColor = $key === 'background' ? $takeChosenColor() : null;
    match (true) {
        !isset($change['value']) => $theming->undo($key),
        $change['isImage'] => $theming->set("{$key}Mime", $images->updateImage($key, stream_get_meta_data($files[$key])['uri'])),
        default => $theming->set($key, $change['value']),
    };
    if ($chosenColor !== null) {
        $theming->set('background_color', $chosenColor);
    } elseif ($key === 'background' && !isset($change['value'])) {
        $theming->undo('background_color');
    }
}
return [];
