<?php
// Caches, for scripts. They hold nothing, and the start has already proved that Redis answers.

namespace OCP;

final class ICacheFactory
{
    public function createLocking(string $prefix = ''): self
    {
        return $this;
    }

    public function get(string $key): mixed
    {
        return null;
    }
}
