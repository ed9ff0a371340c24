<?php
// occ theming:config.

namespace StandIn\Commands;

use OCA\Theming\ImageManager;
use OCA\Theming\ThemingDefaults;
use StandIn\Console\Command;
use StandIn\Console\Input;
use StandIn\Console\Output;
use StandIn\Refusal;
use StandIn\Server;

final class Theming
{
    private const TEXT_KEYS = [
        'name', 'url', 'imprintUrl', 'privacyUrl', 'slogan', 'color', 'primary_color', 'background_color',
        'disable-user-theming',
    ];

    public function __construct(private readonly Server $server)
    {
    }

    #[Command('theming:config', '[-r|--reset] [--] [<key> [<value>]]', Command::APPS_LOADED, 'theming')]
    public function config(Input $input): void
    {
        [$key, $value] = array_pad($input->arguments, 2, null);
        $stored = fn (string $key): string => $this->server->appConfig->get('theming', $key) ?? '';
        if ($key === null) {
            Output::line(
                'Current theming config:',
                ...array_map(fn (string $key) => "- $key: {$stored($key)}", self::TEXT_KEYS),
                ...array_map(fn (string $key) => "- $key: {$stored("{$key}Mime")}", ImageManager::SUPPORTED_IMAGE_KEYS),
            );
        } elseif (!in_array($key, [...self::TEXT_KEYS, ...ImageManager::SUPPORTED_IMAGE_KEYS], true)) {
            throw new Refusal('Invalid config key provided');
        } elseif ($input->has('reset')) {
            Output::line("Reset $key to " . (new ThemingDefaults($this->server))->undo($key));
        } elseif ($value === null) {
            Output::line("$key is currently " . ($stored($key) === '' ? 'not set' : "set to {$stored($key)}"));
        } else {
            $this->update($key === 'color' ? 'primary_color' : $key, $value);
        }
    }

    private function update(string $key, string $value): void
    {
        if (in_array($key, ImageManager::SUPPORTED_IMAGE_KEYS, true)) {
            file_exists($value) || throw new Refusal("File could not be found: $value.");
            [$key, $value] = ["{$key}Mime", (new ImageManager($this->server))->updateImage($key, $value)];
        }
        if ($key === 'primary_color' && !preg_match('/^#([0-9a-f]{3}){1,2}$/i', $value)) {
            throw new Refusal("The given color is invalid: $value");
        }
        (new ThemingDefaults($this->server))->set($key, $value);
        Output::line("Updated $key to $value");
    }
}
