/* Reading a quantity. */
#include "lib/kube/quantity.h"

#include "lib/base/text.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

double quantity_bytes(const char *text)
{
    static const char prefixes[] = "KMGTPE";
    char *unit;

    if (!text_matches(text, "^[0-9]+(\\.[0-9]+)?([KMGTPE]i|[mkMGTPE])?$"))
        return 0;
    double amount = strtod(text, &unit);
    if (*unit == '\0' || *unit == 'm')
        return *unit ? amount / 1000 : amount;
    long power = strchr(prefixes, *unit == 'k' ? 'K' : *unit) - prefixes + 1;
    return amount * pow(unit[1] == 'i' ? 1024 : 1000, (double)power);
}
