/* The HTTPRoute that takes the Ingress's place where a spec names a Gateway. */
#pragma once

#include "lib/model/instance/parts/part.h"

part_builder route_build;
