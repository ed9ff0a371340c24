<?php
// Named as the one that phpredis throws.

namespace StandIn;

final class RedisException extends \RuntimeException
{
}
