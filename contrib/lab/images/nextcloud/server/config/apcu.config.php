<?php
// The official image's local cache.

$CONFIG = ['memcache.local' => '\OC\Memcache\APCu'];
