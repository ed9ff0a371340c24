<?php
// An app's folder, of which only appinfo/info.xml and lib/Migration count.

namespace StandIn;

final class App
{
    private function __construct(
        public readonly string $folder,
        public readonly string $version,
        private readonly int $oldestMajor,
        private readonly int $newestMajor,
    ) {
    }

    public static function in(string $parent, string $id): ?self
    {
        $info = preg_match('/^\w+$/D', $id) ? @file_get_contents("$parent/$id/appinfo/info.xml") : false;
        if ($info === false) {
            return null;
        }
        $find = fn (string $pattern) => preg_match($pattern, $info, $match) ? $match[1] : null;
        return new self(
            "$parent/$id",
            $find('/<version>([^<]+)/') ?? '0',
            $find('/<nextcloud[^>]* min-version="(\d+)/') ?? 0,
            $find('/<nextcloud[^>]* max-version="(\d+)/') ?? PHP_INT_MAX,
        );
    }

    public function fits(int $major): bool
    {
        return $this->oldestMajor <= $major && $major <= $this->newestMajor;
    }

    /** Maps each migration's version to its file. */
    public function migrations(): array
    {
        $files = glob("$this->folder/lib/Migration/Version*.php");
        return array_combine(preg_replace('#.*/Version(\w+)\.php$#', '$1', $files), $files);
    }

    public function copyTo(string $folder): void
    {
        is_dir("$folder/appinfo") || mkdir("$folder/appinfo", recursive: true);
        copy("$this->folder/appinfo/info.xml", "$folder/appinfo/info.xml");
    }
}
