<?php
// Where a repair step reports, if nobody listens.

namespace OC\Migration;

final class NullOutput
{
}
