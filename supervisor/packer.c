/* Deflating text against a model, with zlib's preset dictionaries. */
#include "supervisor/packer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define ZLIB_CONST
#include <zlib.h>

#include "lib/base/log.h"

/* A small window, because it is set up anew for each object. Negative means no header. */
enum { LEVEL = 6, WINDOW_BITS = -13, MEMORY_LEVEL = 5, MAX_MODEL = 4096 };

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

/* The key comes last, where a reference to it takes the fewest bits. */
static const Bytef *dictionary_of(struct arena *arena, const struct model *model, const char *key,
                                  uInt *length_r)
{
    uInt key_length = (uInt)strlen(key);
    Bytef *dictionary = arena_alloc(arena, model->length + key_length + 1);

    memcpy(dictionary, model->text, model->length);
    memcpy(dictionary + model->length, key, key_length + 1);
    *length_r = model->length + key_length;
    return dictionary;
}

const struct packed *packer_pack(struct arena *arena, struct packer *packer, const char *key,
                                 const char *text)
{
    uInt text_length = (uInt)strlen(text), length;
    const struct model *model = model_for(packer, text, text_length);
    const Bytef *dictionary = dictionary_of(arena, model, key, &length);
    z_stream stream = {.next_in = (const Bytef *)text, .avail_in = text_length};

    insist(deflateInit2(&stream, LEVEL, Z_DEFLATED, WINDOW_BITS, MEMORY_LEVEL, Z_FIXED), Z_OK);
    insist(deflateSetDictionary(&stream, dictionary, length), Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, text_length);
    struct packed *packed = arena_alloc(arena, sizeof *packed + stream.avail_out);
    stream.next_out = packed->bytes;
    insist(deflate(&stream, Z_FINISH), Z_STREAM_END);
    packed->model = model;
    packed->length = (uInt)stream.total_out;
    packed->text_length = text_length;
    insist(deflateEnd(&stream), Z_OK);
    return packed;
}

size_t packer_size(const struct packed *packed)
{
    return sizeof *packed + packed->length;
}

const char *packer_unpack(struct arena *arena, const char *key, const struct packed *packed)
{
    SCOPED_ARENA(scratch);
    uInt length;
    const Bytef *dictionary = dictionary_of(scratch, packed->model, key, &length);
    char *text = arena_alloc(arena, packed->text_length + 1);
    z_stream stream = {.next_in = packed->bytes,
                       .avail_in = packed->length,
                       .next_out = (Bytef *)text,
                       .avail_out = packed->text_length};

    insist(inflateInit2(&stream, WINDOW_BITS), Z_OK);
    insist(inflateSetDictionary(&stream, dictionary, length), Z_OK);
    insist(inflate(&stream, Z_FINISH), Z_STREAM_END);
    insist(inflateEnd(&stream), Z_OK);
    return text;
}

void packer_clear(struct packer *packer)
{
    for (struct model *model; (model = packer->newest); free(model))
        packer->newest = model->older;
}
