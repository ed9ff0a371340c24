<?php
// The OCS API, of which there is only /cloud/user.

require __DIR__ . '/../lib/base.php';

StandIn\Web\Front::serve(StandIn\Web\Pages::currentUser(...));
