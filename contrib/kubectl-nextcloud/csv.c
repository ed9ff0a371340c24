/* Writing CSV. */
#include "contrib/kubectl-nextcloud/csv.h"

#include <stdint.h>
#include <string.h>

#include "lib/base/buffer.h"
#include "lib/base/text.h"

/* Quotes do not keep a spreadsheet from computing such a cell, and an import may trim spaces. */
static bool looks_like_formula(const char *cell)
{
    return strspn(cell + strspn(cell, " "), "=+-@\t\r") > 0;
}

static void append_cell(struct buffer *line, const char *cell)
{
    bool is_formula = looks_like_formula(cell);
    /* In many countries a spreadsheet splits at semicolons. */
    bool is_quoted = is_formula || strpbrk(cell, "\",;\t\r\n");

    if (is_quoted)
        buffer_append(line, "\"", 1);
    if (is_formula)
        buffer_append(line, "'", 1);
    for (; *cell; cell++) {
        if (*cell == '"')
            buffer_append(line, cell, 1);
        buffer_append(line, cell, 1);
    }
    if (is_quoted)
        buffer_append(line, "\"", 1);
}

const char *csv_line(struct arena *arena, const char *const *cells, size_t count)
{
    struct buffer *line = buffer_new(arena, SIZE_MAX / 2);

    for (size_t i = 0; i < count; i++) {
        append_cell(line, text_or(cells[i], ""));
        buffer_append(line, i + 1 < count ? "," : "\n", 1);
    }
    return buffer_text(line);
}
