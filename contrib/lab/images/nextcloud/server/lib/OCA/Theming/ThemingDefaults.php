<?php
// The theming app's values. Each change raises the counter that makes browsers reload.

namespace OCA\Theming;

final class ThemingDefaults
{
    public function __construct(private readonly \StandIn\Server $server)
    {
    }

    public function set(string $setting, string $value): void
    {
        $this->server->appConfig->set('theming', $setting, $value, 'string');
        $this->increaseCacheBuster();
    }

    /** Returns what counts from now on. */
    public function undo(string $setting): string
    {
        $images = new ImageManager($this->server);
        $this->server->appConfig->delete('theming', $setting);
        $this->increaseCacheBuster();
        if (in_array($setting, ImageManager::SUPPORTED_IMAGE_KEYS, true)) {
            $images->delete($setting);
            $this->server->appConfig->delete('theming', "{$setting}Mime");
        }
        return match ($setting) {
            'name' => 'Nextcloud',
            'url' => 'https://nextcloud.com',
            'slogan' => 'a safe home for all your data',
            'primary_color' => '#00679e',
            'background_color' => $images->hasImage('background') ? $images->takeMeanColor() : '',
            default => '',
        };
    }

    public function increaseCacheBuster(): void
    {
        $count = (int) $this->server->appConfig->get('theming', 'cachebuster');
        $this->server->appConfig->set('theming', 'cachebuster', (string) ($count + 1), 'integer');
    }
}
