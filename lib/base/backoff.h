/* How long to wait before the next try. */
#pragma once

/* `first` doubled for each failure after the first, up to `longest`. */
double backoff_delay(unsigned failures, double first, double longest);
