/* Has the compiler check a function's arguments as it does printf's. */
#pragma once

#define PRINTF_LIKE(text, arguments) __attribute__((format(printf, text, arguments)))
