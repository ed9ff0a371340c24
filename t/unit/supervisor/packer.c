/* The cache's compression. */
#include "t/unit/harness.h"

#include "lib/base/random.h"
#include "supervisor/packer.h"

TEST(every_text_comes_back_whatever_models_follow_it)
{
    static const size_t lengths[] = {0, 1, 2, 300, 40, 4095, 4097, 8192, 3, 2 << 20, 500};
    const char *texts[COUNT_OF(lengths)];
    const struct packed *packed[COUNT_OF(lengths)];
    struct packer packer = {0};

    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        char *text = arena_alloc(arena, lengths[i] + 1);
        random_fill(text, lengths[i]);
        for (size_t at = 0; at < lengths[i]; at++)
            if (!text[at])
                text[at] = 'x';
        texts[i] = text;
        packed[i] = packer_pack(arena, &packer, "n/a", text);
    }
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        expect(text_equal(packer_unpack(arena, "n/a", packed[i]), texts[i]));
    packer_clear(&packer);
}
