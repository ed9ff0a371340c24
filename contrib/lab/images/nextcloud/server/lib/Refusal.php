<?php
// A request that the server turns down. occ prints the reason on standard output and exits 1.

namespace StandIn;

final class Refusal extends \Exception
{
}
