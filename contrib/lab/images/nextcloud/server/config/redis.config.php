<?php
// Redis, from REDIS_HOST and its companions.

use StandIn\Env;

if ($host = Env::text('REDIS_HOST')) {
    $redis = ['host' => $host, 'password' => Env::secret('REDIS_HOST_PASSWORD')];
    if ($host[0] !== '/') {
        $redis['port'] = (int) Env::text('REDIS_HOST_PORT', '6379');
    }
    if ($user = Env::text('REDIS_HOST_USER')) {
        $redis['user'] = $user;
    }
    $CONFIG = array_fill_keys(['memcache.distributed', 'memcache.locking'], '\OC\Memcache\Redis');
    $CONFIG['redis'] = $redis;
}
