/* What export decides and writes, without a cluster. */
#include "t/unit/harness.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "contrib/kubectl-nextcloud/export/frames.h"
#include "contrib/kubectl-nextcloud/export/host_settings.h"
#include "contrib/kubectl-nextcloud/export/source_pods.h"
#include "contrib/kubectl-nextcloud/export/tarball.h"
#include "contrib/kubectl-nextcloud/pods/helper_pod.h"
#include "lib/base/base64.h"

#define SUM_OF_ABC "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

static bool note_entry(void *seen, const struct entry *entry, struct error *error)
{
    SCOPED_ARENA(arena);
    const char *text = text_format(arena, "[%d %s %ld]", entry->type, entry->path, entry->mtime);
    return buffer_append(seen, text, strlen(text));
}

static bool note_bytes(void *seen, const void *bytes, size_t length, struct error *error)
{
    return buffer_append(seen, bytes, length);
}

static bool note_omission(void *seen, enum omission why, const char *path, struct error *error)
{
    return note_bytes(seen, why == OMISSION_LOST ? "!" : "?", 1, error) &&
           note_bytes(seen, path, strlen(path), error);
}

static const char *line(struct arena *arena, const char *start, const char *path)
{
    return text_format(arena, "%s %s\n", start, base64_encode(arena, path, strlen(path)));
}

/* What the sink has seen, with "." if the stream has ended; NULL on failure. */
static const char *feed(struct arena *arena, const char *stream, size_t piece, struct error *error)
{
    struct buffer *seen = buffer_new(arena, 1000);
    struct frames frames = {{note_entry, note_bytes, seen}, note_omission, seen};

    for (size_t at = 0; at < strlen(stream); at += piece)
        if (!frames_feed(arena, &frames, stream + at, MIN(piece, strlen(stream + at)), error))
            return NULL;
    return text_format(arena, "%s%s", buffer_text(seen), frames.has_ended ? "." : "");
}

TEST(frames_are_the_same_in_pieces_of_any_size)
{
    const char *stream =
        text_format(arena, "%s%send\n%s%s%s%sxend\n", line(arena, "folder 0 1", "data"),
                    line(arena, "file 4 2", "data/..a\nb"), line(arena, "file 0 3", "themes/e"),
                    line(arena, "lost 0 0", "data/l"), line(arena, "special 0 0", "data/s"),
                    line(arena, "database 1 4", ENTRY_DUMP));

    for (size_t piece = 1; piece <= strlen(stream); piece++)
        expect_text(feed(arena, stream, piece, error),
                    "[1 data 1][0 data/..a\nb 2]end\n[0 themes/e 3]!data/l?data/s"
                    "[2 " ENTRY_DUMP " 4]x.");
}

TEST(a_pod_cannot_name_what_is_outside_its_folders)
{
    static const char *const paths[] = {"/etc/passwd", "data/../../x", "data/..",     "data//x",
                                        "data/./x",    "data/",        "database/x",  "datax",
                                        "SHA256SUMS",  ENTRY_DUMP,     "export.json", "../data"};

    array_each (path, paths) {
        about(*path);
        expect(!feed(arena, line(arena, "file 0 0", *path), 100, error));
        expect_mention(error->text, *path);
    }
}

TEST(what_is_no_frame_is_refused)
{
    const char *const streams[] = {"PHP Warning: x\n",
                                   "\n",
                                   "end\nend\n",
                                   "file 0 0 ZGF0YS9hAGI=\n", /* with a NUL */
                                   line(arena, "file -1 0", "data/a"),
                                   line(arena, "folder 1 0", "data/a"),
                                   line(arena, "link 0 0", "data/a"),
                                   text_format(arena, "%40000s", "")};

    array_each (stream, streams)
        expect(!feed(arena, *stream, 4096, error));
}

TEST(only_the_value_that_the_claim_states_is_the_tenants)
{
    struct occ_done done = {.keys = tree("{system: {a.b: true}, apps: {files: {x: true, y: true},"
                                         " spreed: {turn_servers: true}}}"),
                            .providers = json_build(arena, "['oidc']")};

    expect_json(
        host_settings_of(arena, &done, tree("{spec: {settings: {apps: {files: {y: z, w: v}}}}}")),
        "{system: [a.b], apps: {files: {x: true, y: z}, spreed: {turn_servers: true}},"
        " providers: [oidc]}");
    expect_fields(host_settings_of(arena, &done, NULL), "{apps: {files: {x: true, y: true}}}");
    expect_json(host_settings_of(arena, &(struct occ_done){0}, NULL),
                "{system: [], apps: {}, providers: []}");
}

TEST(a_reader_has_the_files_of_nextcloud_and_neither_its_traffic_nor_root)
{
    json_object *pod = source_pods_build_reader(
        arena, tree("{metadata: {namespace: n, name: a, uid: u}, spec: {template: {"
                    " metadata: {labels: {app.kubernetes.io/component: app, team: x}},"
                    " spec: {securityContext: {fsGroup: 33, runAsUser: 0}, volumes: [{name: v}],"
                    "  containers: [{name: nginx}, {name: nextcloud, image: 'n:33-fpm-alpine',"
                    "   env: [{name: A}], readinessProbe: {}, volumeMounts: ["
                    "    {name: v, mountPath: /tmp/}, {name: v, mountPath: /var/www}]}]}}}}"));

    expect_fields(pod, "{metadata: {namespace: n, name: a-export,"
                       "  ownerReferences: [{kind: Deployment, name: a, uid: u}],"
                       "  labels: {app.kubernetes.io/component: helper, team: x}},"
                       " spec: {securityContext: {runAsUser: 82, runAsNonRoot: true, fsGroup: 33},"
                       "  volumes: [{name: helper-tmp}, {name: v}],"
                       "  containers: [{image: 'n:33-fpm-alpine', env: [{name: A}],"
                       "   volumeMounts: [{name: helper-tmp}, {mountPath: /var/www}]}]}}");
    expect(!json_at(helper_pod_container(pod), "readinessProbe"));
}

TEST(what_keeps_a_helper_from_running)
{
    static const struct {
        const char *status, *obstacle;
        bool is_final;
    } rows[] = {
        {"{containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]}", NULL},
        {"{conditions: [{type: PodScheduled, status: 'False', message: no room}]}", "no room"},
        {"{containerStatuses: [{state: {waiting: {reason: ErrImagePull, message: m}}}]}",
         "ErrImagePull: m"},
        {"{containerStatuses: [{state: {waiting: {reason: ImagePullBackOff, message: m}}}]}",
         "ImagePullBackOff: m", true},
        {"{phase: Failed, message: evicted}", "evicted", true},
    };

    array_each (row, rows) {
        bool is_final;
        about(row->status);
        expect_text(helper_pod_obstacle(arena, json_build(arena, "{status: %p}", tree(row->status)),
                                        &is_final),
                    row->obstacle);
        expect_number(is_final, row->is_final);
    }
}

static bool write_archive(const char *path, bool finishes, struct error *error)
{
    SCOPED_ARENA(arena);
    struct destination *destination = destination_open(arena, path, (struct exec_pulse){0}, error);
    struct tarball *tarball = destination ? tarball_open(arena, destination, true, error) : NULL;

    if (!tarball)
        return false;
    expect(!destination_open(arena, path, (struct exec_pulse){0}, error));
    expect_mention(error->text, "another export");
    expect(!destination_check_room(destination, 1L << 60, error));
    return tarball_begin(tarball, &(struct entry){ENTRY_FOLDER, "data"}, error) &&
           tarball_add_text(tarball, "data/a", "abc", error) &&
           tarball_add_text(tarball, "data/\xff\\\n", "abc", error) &&
           (!finishes ||
            (tarball_finish(tarball, error) && destination_finish(destination, error)));
}

static const char *last_member(struct arena *arena, const char *path)
{
    struct archive *archive = archive_read_new();
    struct archive_entry *entry;
    char content[500];
    const char *last = NULL;

    expect(archive_read_support_filter_gzip(archive) == ARCHIVE_OK &&
           archive_read_support_format_tar(archive) == ARCHIVE_OK &&
           archive_read_open_filename(archive, path, sizeof content) == ARCHIVE_OK);
    while (archive_read_next_header(archive, &entry) == ARCHIVE_OK) {
        int length = (int)archive_read_data(archive, content, sizeof content);
        last = text_format(arena, "%s: %.*s", archive_entry_pathname(entry), length, content);
    }
    archive_read_free(archive);
    return last;
}

TEST(an_archive_is_private_ends_in_its_sums_and_has_no_name_until_it_is_whole)
{
    const char *path = scratch_file("out.tgz", "somebody's");
    struct stat status;

    expect(!write_archive(path, true, error));
    expect_mention(error->text, "exists already");
    expect(unlink(path) == 0 && write_archive(path, false, error));
    expect(access(path, F_OK) != 0 && access(text_format(arena, "%s.part", path), F_OK) != 0);

    expect(write_archive(path, true, error));
    expect(stat(path, &status) == 0 && (status.st_mode & ALLPERMS) == (S_IRUSR | S_IWUSR));
    expect_text(last_member(arena, path),
                "SHA256SUMS: " SUM_OF_ABC "  data/a\n\\" SUM_OF_ABC "  data/\xff\\\\\\n\n");
}
