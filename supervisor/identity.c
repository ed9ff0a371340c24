/* A name that stands for a lock, which the kernel grants to one process at a time. */
#include "supervisor/identity.h"

#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/digest.h"
#include "lib/base/file.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

enum { SUFFIX_LENGTH = 16 };

/* NULL if another holds it, or it cannot be had. */
static const char *name_of_lock(struct arena *arena, const char *path)
{
    struct error unimportant;
    struct stat found;
    const char *boot = file_read(arena, "/proc/sys/kernel/random/boot_id", &unimportant);
    int lock = arena_keep_descriptor(arena, open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600));

    if (!boot || lock < 0 || flock(lock, LOCK_EX | LOCK_NB) != 0 || fstat(lock, &found) != 0)
        return NULL;
    return digest_text(arena, text_format(arena, "%s %ju %ju", boot, (uintmax_t)found.st_dev,
                                          (uintmax_t)found.st_ino));
}

const char *identity_claim(struct arena *arena, const char *cache_folder)
{
    char host[HOST_NAME_MAX + 1] = "";
    const char *lock = name_of_lock(arena, text_format(arena, "%s/lease.lock", cache_folder));

    return text_format(arena, "%s_%.*s", gethostname(host, sizeof host - 1) == 0 ? host : "unknown",
                       SUFFIX_LENGTH, lock ? lock : random_text(arena, SUFFIX_LENGTH));
}
