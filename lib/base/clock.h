/* Measuring how much time has passed. */
#pragma once

/* Seconds on a clock that never jumps; for deadlines. */
double clock_steady(void);

/* What is left until a deadline on that clock, as poll() wants it. */
int clock_milliseconds_until(double deadline);
