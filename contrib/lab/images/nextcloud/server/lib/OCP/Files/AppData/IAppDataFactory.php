<?php
// The apps' own files, for scripts. One class plays the factory, the folders and the files.

namespace OCP\Files\AppData;

final class IAppDataFactory
{
    public function __construct(private readonly \StandIn\Server $server, private readonly string $path = '')
    {
    }

    public function get(string $appId): self
    {
        $config = $this->server->config;
        return new self($this->server, "{$config->get('datadirectory')}/appdata_{$config->get('instanceid')}/$appId");
    }

    public function getFolder(string $name): self
    {
        is_dir("$this->path/$name") || mkdir("$this->path/$name", recursive: true);
        return new self($this->server, "$this->path/$name");
    }

    public function fileExists(string $name): bool
    {
        return is_file("$this->path/$name");
    }

    public function getFile(string $name): self
    {
        return $this->fileExists($name) ? new self($this->server, "$this->path/$name") : throw new \Exception($name);
    }

    public function newFile(string $name, string $content): void
    {
        file_put_contents("$this->path/$name", $content);
    }

    public function getContent(): string
    {
        return file_get_contents($this->path);
    }

    public function delete(): void
    {
        unlink($this->path);
    }
}
