<?php
// Proves that the configured Redis is there and takes the password. Nothing is cached in it.

namespace StandIn;

final class Redis
{
    public static function check(array $settings): void
    {
        $host = $settings['host'] ?? 'localhost';
        $address = str_starts_with($host, '/') ? "unix://$host" : "$host:" . ($settings['port'] ?? 6379);
        $socket = @stream_socket_client($address, error_message: $reason, timeout: 5)
            ?: throw new RedisException("Redis server $address went away: $reason");
        if (($settings['password'] ?? '') !== '') {
            $user = empty($settings['user']) ? [] : [$settings['user']];
            self::call($socket, ['AUTH', ...$user, $settings['password']]);
        }
        self::call($socket, ['PING']);
    }

    private static function call($socket, array $words): void
    {
        $request = '*' . count($words) . "\r\n";
        foreach ($words as $word) {
            $request .= '$' . strlen($word) . "\r\n$word\r\n";
        }
        fwrite($socket, $request);
        $answer = fgets($socket) ?: '-Redis server went away';
        if ($answer[0] !== '+') {
            throw new RedisException(trim(substr($answer, 1)));
        }
    }
}
