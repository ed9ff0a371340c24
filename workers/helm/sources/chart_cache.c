/*
 * An entry is STEM.tgz, made in STEM.partial and renamed when whole, so a killed download is
 * harmless. Whoever changes an entry holds STEM.lock; whoever uses an archive shares a lock on
 * that.
 */
#include "workers/helm/sources/chart_cache.h"

#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "lib/base/digest.h"
#include "lib/base/folder.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "workers/helm/engine/helm.h"
#include "workers/store.h"

enum { LOCK_RETRY_MILLISECONDS = 50, MAX_PACKED = 32 << 20, MAX_UNPACKED = 100 << 20 };

/* A download that failed with less room than this may have failed for want of it. */
enum { AMPLE_ROOM = 64 << 20 };

struct entry {
    const char *archive, *partial, *lock;
    double used_at; /* 0 without an archive */
};

static struct entry entry_at(struct arena *arena, const char *stem)
{
    struct entry entry = {text_format(arena, "%s.tgz", stem),
                          text_format(arena, "%s.partial", stem),
                          text_format(arena, "%s.lock", stem)};
    struct stat archive;

    if (stat(entry.archive, &archive) == 0)
        entry.used_at = (double)archive.st_mtim.tv_sec + (double)archive.st_mtim.tv_nsec / 1e9;
    return entry;
}

/* Holds the lock until `holder` dies. errno is EWOULDBLOCK where another try may succeed. */
static bool try_lock(struct arena *holder, const char *path, int flags, int how)
{
    int descriptor = open(path, flags | O_CLOEXEC, 0600);
    struct stat file;

    if (descriptor < 0)
        return false;
    /* A lock on a file that was removed meanwhile keeps nobody out. */
    if (flock(descriptor, how | LOCK_NB) == 0 && fstat(descriptor, &file) == 0) {
        if (file.st_nlink > 0)
            return arena_keep_descriptor(holder, descriptor) >= 0;
        errno = EWOULDBLOCK;
    }
    int cause = errno;
    close(descriptor);
    errno = cause;
    return false;
}

static bool await_lock(struct job *job, struct arena *holder, const struct entry *entry)
{
    while (!try_lock(holder, entry->lock, O_RDWR | O_CREAT, LOCK_EX)) {
        if (errno != EWOULDBLOCK)
            return fail(&job->error, "cannot lock %s: %s", entry->lock, strerror(errno));
        if (store_job_is_overtaken(job))
            return job_lost_race(job);
        poll(NULL, 0, LOCK_RETRY_MILLISECONDS);
    }
    return true;
}

static void remove_unless_busy(const struct entry *entry, bool even_if_whole)
{
    SCOPED_ARENA(while_locked);
    struct error error;

    if (!try_lock(while_locked, entry->lock, O_RDWR, LOCK_EX))
        return;
    if (access(entry->archive, F_OK) == 0 &&
        !(even_if_whole && try_lock(while_locked, entry->archive, O_RDWR, LOCK_EX)))
        return;
    if (!folder_remove(entry->partial, &error) || !folder_remove(entry->archive, &error) ||
        !folder_remove(entry->lock, &error))
        log_warning("cannot trim the chart cache: %s", error.text);
}

static int latest_first(const void *one, const void *other)
{
    double difference =
        ((const struct entry *)other)->used_at - ((const struct entry *)one)->used_at;
    return (difference > 0) - (difference < 0);
}

/* The paths in `folder` that end in `suffix`, without that. */
static json_object *stems_in(struct arena *arena, const char *folder, const char *suffix)
{
    json_object *stems = json_build(arena, "[]");
    DIR *listing = opendir(folder);

    if (!listing)
        return stems;
    for (const struct dirent *file; (file = readdir(listing));) {
        const char *name = file->d_name, *dot = strrchr(name, '.');
        if (text_equal(dot, suffix))
            json_append(stems, json_string(arena, text_format(arena, "%s/%.*s", folder,
                                                              (int)(dot - name), name)));
    }
    closedir(listing);
    return stems;
}

static bool is_short_of_room(const char *folder)
{
    struct statvfs disk;
    return statvfs(folder, &disk) == 0 && disk.f_blocks > 0 &&
           disk.f_bavail * disk.f_frsize < AMPLE_ROOM;
}

/* Also clears away what killed and failed downloads have left. */
static void trim(const char *folder, size_t limit)
{
    SCOPED_ARENA(arena);
    size_t count = 0;
    json_object *stems = stems_in(arena, folder, ".lock");
    struct entry *entries = arena_alloc(arena, json_count(stems) * sizeof *entries);

    json_each (stem, stems)
        entries[count++] = entry_at(arena, json_text(stem, ""));
    qsort(entries, count, sizeof *entries, latest_first);
    for (size_t i = 0; i < count; i++)
        if (entries[i].used_at == 0 || i >= limit)
            remove_unless_busy(&entries[i], entries[i].used_at > 0);
}

static bool is_gzip(int archive)
{
    char magic[2];
    return pread(archive, magic, sizeof magic, 0) == sizeof magic &&
           memcmp(magic, "\x1f\x8b", 2) == 0;
}

/*
 * A gzip file ends in the length of its content. If that lies, helm stops at the same limit, but
 * Helm 4 does not say why.
 */
static bool check_size(int archive, struct error *error)
{
    off_t packed = lseek(archive, 0, SEEK_END);
    uint32_t unpacked;

    if (packed > MAX_PACKED)
        return fail(error, "the chart's archive is larger than %d MiB", MAX_PACKED >> 20);
    if (pread(archive, &unpacked, sizeof unpacked, packed - 4) != sizeof unpacked)
        return fail(error, "the chart's archive is empty or cannot be read");
    return !is_gzip(archive) || le32toh(unpacked) <= MAX_UNPACKED ||
           fail(error, "the chart is larger than %d MiB once unpacked", MAX_UNPACKED >> 20);
}

/* It reaches the disk before it gets its name, as a broken one would be kept. */
static bool keep_archive(const struct entry *entry, struct error *error)
{
    SCOPED_ARENA(arena);
    json_object *stems = stems_in(arena, entry->partial, ".tgz");

    if (json_count(stems) != 1)
        return fail(error, "helm left no archive in %s", entry->partial);
    const char *made = text_format(arena, "%s.tgz", json_text(json_element(stems, 0), ""));
    int archive = arena_keep_descriptor(arena, open(made, O_RDONLY | O_CLOEXEC));
    if (!check_size(archive, error))
        return false;
    return (archive >= 0 && fsync(archive) == 0 && rename(made, entry->archive) == 0) ||
           fail(error, "cannot store %s: %s", entry->archive, strerror(errno));
}

static bool fill(struct job *job, const struct entry *entry, chart_maker *make, const void *recipe)
{
    return folder_remove(entry->partial, &job->error) &&
           folder_make_private(entry->partial, &job->error) && make(job, recipe, entry->partial) &&
           keep_archive(entry, &job->error) && folder_remove(entry->partial, &job->error);
}

static bool obtain(struct job *job, const struct entry *entry, chart_maker *make,
                   const void *recipe)
{
    SCOPED_ARENA(while_locked);

    if (!await_lock(job, while_locked, entry) ||
        (access(entry->archive, R_OK) != 0 && !fill(job, entry, make, recipe)))
        return false;
    return (try_lock(job->arena, entry->archive, O_RDONLY, LOCK_SH) &&
            utimensat(AT_FDCWD, entry->archive, NULL, 0) == 0) ||
           fail(&job->error, "cannot use %s: %s", entry->archive, strerror(errno));
}

const char *chart_cache_get(struct job *job, const char *identity, chart_maker *make,
                            const void *recipe)
{
    struct arena *arena = job->arena;
    const char *folder = helm_folder(job, "charts");

    if (!folder)
        return NULL;
    struct entry entry =
        entry_at(arena, text_format(arena, "%s/%s", folder, digest_text(arena, identity)));
    bool obtained = obtain(job, &entry, make, recipe);
    if (!obtained && is_short_of_room(folder))
        trim(folder, 0);
    else if (entry.used_at == 0)
        trim(folder, (size_t)json_integer(job->config, "cachedCharts", 1));
    return obtained ? entry.archive : NULL;
}
