<?php
// Upgrades are the entrypoint's job.

$CONFIG = ['upgrade.disable-web' => true];
