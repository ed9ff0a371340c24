<?php
// The class that `objectstore` in the configuration names, for scripts. The real one also writes.

namespace OC\Files\ObjectStore;

use StandIn\Storage\Bucket;

final class S3
{
    private readonly Bucket $bucket;

    public function __construct(array $parameters)
    {
        $this->bucket = new Bucket($parameters);
    }

    public function getStorageId(): string
    {
        return "amazon::{$this->bucket->name}";
    }

    /** @return resource */
    public function readObject(string $urn)
    {
        [$status, $content] = $this->bucket->request('GET', $urn);
        if ($status !== 200) {
            throw new \Exception("Failed to read object $urn");
        }
        $stream = fopen('php://memory', 'r+');
        fwrite($stream, $content);
        rewind($stream);
        return $stream;
    }

    public function objectExists(string $urn): bool
    {
        return match (intdiv($this->bucket->request('HEAD', $urn)[0], 100)) {
            2 => true,
            4 => false,
            default => throw new \Exception("Error executing \"HeadObject\" on $urn"),
        };
    }
}
