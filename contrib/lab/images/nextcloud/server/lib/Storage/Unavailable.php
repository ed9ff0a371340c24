<?php
// A file's content could not be read or written. WebDAV answers 503.

namespace StandIn\Storage;

final class Unavailable extends \RuntimeException
{
}
