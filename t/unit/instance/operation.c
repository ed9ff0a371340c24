/* Whom an operation in progress keeps waiting. */
#include "t/unit/harness.h"

#include "lib/model/instance/operation.h"

TEST(it_blocks_all_but_its_holder_until_its_deadline)
{
    static const struct {
        const char *name, *holder, *asker;
        time_t now;
        bool blocks;
    } rows[] = {
        {"none", NULL, "release", 0, false},
        {"another's", "backup", "release", 99, true},
        {"for one who never holds any", "release", NULL, 99, true},
        {"one's own", "release", "release", 99, false},
        {"at its deadline", "backup", NULL, 100, false},
    };

    array_each (row, rows) {
        struct operation operation = {"a test", row->holder, 100};
        about(row->name);
        expect(operation_blocks(&operation, row->asker, row->now) == row->blocks);
    }
}
