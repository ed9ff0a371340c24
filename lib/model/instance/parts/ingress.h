/* The Ingress for an instance's host. */
#pragma once

#include "lib/model/instance/parts/part.h"

part_builder ingress_build;
