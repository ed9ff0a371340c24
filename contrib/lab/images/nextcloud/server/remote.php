<?php
// WebDAV.

require __DIR__ . '/lib/base.php';

StandIn\Web\Front::serve(StandIn\Web\Dav::answer(...));
