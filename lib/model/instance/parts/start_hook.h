/* The ConfigMap with the script that Nextcloud's before-starting hook runs. */
#pragma once

#include "lib/model/instance/parts/part.h"

part_builder start_hook_config_map;
