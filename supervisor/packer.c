/* Deflating text against a model, with zlib's preset dictionaries. */
#include "supervisor/packer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define ZLIB_CONST
#include <zlib.h>

#include "lib/base/log.h"

/* A small window, because it is set up anew for each object. Negative means no header. */
enum { WINDOW_BITS = -13, MEMORY_LEVEL = 5, MAX_MODEL = 4096 };

struct model {
    struct model *older;
    uInt length;
    Bytef text[];
};

struct packed {
    const struct model *model;
    uInt length, text_length;
    Bytef bytes[];
};

static void insist(int result, int expected)
{
    if (result != expected) {
        log_error("zlib failed in the cache: %s", zError(result));
        abort();
    }
}

/* The first objects may have no status yet. Each model is a quarter longer, so there are few. */
static const struct model *model_for(struct packer *packer, const char *text, uInt length)
{
    length = MIN(length, MAX_MODEL);
    if (!packer->newest || length > packer->newest->length + packer->newest->length / 4) {
        struct model *model = memory_alloc(sizeof *model + length);
        *model = (struct model){packer->newest, length};
        memcpy(model->text, text, length);
        packer->newest = model;
    }
    return packer->newest;
}

struct packed *packer_pack(struct packer *packer, const char *text)
{
    SCOPED_ARENA(arena);
    uInt text_length = (uInt)strlen(text);
    const struct model *model = model_for(packer, text, text_length);
    z_stream stream = {.next_in = (const Bytef *)text, .avail_in = text_length};

    insist(deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, WINDOW_BITS, MEMORY_LEVEL, Z_FIXED),
           Z_OK);
    insist(deflateSetDictionary(&stream, model->text, model->length), Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, text_length);
    const Bytef *bytes = stream.next_out = arena_alloc(arena, stream.avail_out);
    insist(deflate(&stream, Z_FINISH), Z_STREAM_END);

    struct packed *packed = memory_alloc(sizeof *packed + stream.total_out);
    *packed = (struct packed){model, (uInt)stream.total_out, text_length};
    memcpy(packed->bytes, bytes, packed->length);
    insist(deflateEnd(&stream), Z_OK);
    return packed;
}

const char *packer_unpack(struct arena *arena, const struct packed *packed)
{
    char *text = arena_alloc(arena, packed->text_length + 1);
    z_stream stream = {.next_in = packed->bytes,
                       .avail_in = packed->length,
                       .next_out = (Bytef *)text,
                       .avail_out = packed->text_length};

    insist(inflateInit2(&stream, WINDOW_BITS), Z_OK);
    insist(inflateSetDictionary(&stream, packed->model->text, packed->model->length), Z_OK);
    insist(inflate(&stream, Z_FINISH), Z_STREAM_END);
    insist(inflateEnd(&stream), Z_OK);
    return text;
}

void packer_clear(struct packer *packer)
{
    for (struct model *model; (model = packer->newest); free(model))
        packer->newest = model->older;
}
