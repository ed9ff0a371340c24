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

    /** The real one also gives the object's time, ETag and size. */
    public function getObjectMetaData(string $urn): array
    {
        [$status] = $this->bucket->request('HEAD', $urn);
        return $status === 200 ? [] : throw new class ("Error executing \"HeadObject\" on $urn", $status) extends \Exception {
            public function getStatusCode(): ?int
            {
                return $this->code ?: null;
            }
        };
    }
}
