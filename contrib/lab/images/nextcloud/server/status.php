<?php
// Answers 200 in every state, as long as the Host is trusted and the database is there.

require __DIR__ . '/lib/base.php';

StandIn\Web\Front::serve(StandIn\Web\Pages::status(...));
