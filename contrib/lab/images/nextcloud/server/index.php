<?php
// The pages that a browser sees.

require __DIR__ . '/lib/base.php';

StandIn\Web\Front::serve(StandIn\Web\Pages::page(...));
