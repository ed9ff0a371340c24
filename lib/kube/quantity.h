/* Kubernetes quantities. */
#pragma once

/* A Kubernetes quantity such as "20Gi" in bytes; 0 if it is none. */
double quantity_bytes(const char *text);
