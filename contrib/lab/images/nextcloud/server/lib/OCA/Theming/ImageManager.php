<?php
// The theming app's images. The stand-in has no ImageMagick, scales nothing, and only pretends to find a mean colour.

namespace OCA\Theming;

use OCP\Files\AppData\IAppDataFactory;

final class ImageManager
{
    public const SUPPORTED_IMAGE_KEYS = ['background', 'logo', 'logoheader', 'favicon'];

    public function __construct(private readonly \StandIn\Server $server)
    {
    }

    public function getSupportedUploadImageFormats(string $key): array
    {
        $more = $key === 'favicon' ? ['image/x-icon', 'image/vnd.microsoft.icon'] : ['image/svg+xml', 'image/svg'];
        return ['image/jpeg', 'image/png', 'image/gif', 'image/webp', ...$more];
    }

    public function hasImage(string $key): bool
    {
        return !in_array($this->server->appConfig->get('theming', "{$key}Mime"), [null, 'backgroundColor'], true);
    }

    public function getImage(string $key): IAppDataFactory
    {
        return $this->folder()->getFile($key);
    }

    /** Returns the type, which the caller has to store. As in 32, the old image goes even if the new one is refused. */
    public function updateImage(string $key, string $tmpFile): string
    {
        $this->delete($key);
        $type = mime_content_type($tmpFile);
        if (!in_array($type, $this->getSupportedUploadImageFormats($key), true)) {
            throw new \Exception("Unsupported image type: $type");
        }
        $this->folder()->newFile($key, file_get_contents($tmpFile));
        if ($key === 'background') {
            $this->takeMeanColor();
        }
        return $type;
    }

    public function delete(string $key): void
    {
        if ($this->folder()->fileExists($key)) {
            $this->getImage($key)->delete();
        }
    }

    /** Makes it the background colour. An SVG has none. */
    public function takeMeanColor(): string
    {
        $image = $this->getImage('background')->getContent();
        if (str_starts_with($image, '<')) {
            return '';
        }
        $color = '#' . substr(md5($image), 0, 6);
        $this->server->appConfig->set('theming', 'background_color', $color, 'string');
        return $color;
    }

    private function folder(): IAppDataFactory
    {
        return (new IAppDataFactory($this->server))->get('theming')->getFolder('global')->getFolder('images');
    }
}
