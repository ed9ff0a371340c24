/* The words of restic, rclone and the scripts lead to a reason and a cure. */
#include "t/unit/harness.h"

#include <string.h>

#include "lib/model/backup/backup_failure.h"

static const struct backup_task backup = {TASK_BACKUP};

TEST(causes)
{
    static const struct {
        const char *words, *reason, *mention;
    } rows[] = {
        {"bucket SignatureDoesNotMatch: Check your key", "BucketUnreachable", "secretKey"},
        {"bucket error in ListJSON: directory not found", "BucketUnreachable", "data.bucket"},
        {"bucket dial tcp 10.0.0.1:1: connect: connection refused", "BucketUnreachable",
         "endpoint"},
        {"bucket x509: certificate signed by unknown authority", "BucketUnreachable", "ca.crt"},
        {"restic Save(<data/1>) returned error: dial tcp: i/o timeout", "BucketUnreachable",
         "stopped answering"},
        {"damaged Load(<data/1>) returned error: connection reset", "BucketUnreachable", "stopped"},
        {"restic Save(<data/1>): Storage backend has reached its minimum free drive threshold",
         "DiskFull", "bucket is full"},
        {"volume cp: No space left on device", "DiskFull", "spec.persistence.size"},
        {"database ERROR: could not extend file: No space left on device", "DiskFull", "disk"},
        {"passphrase Fatal: wrong password", "WrongPassphrase", "previousPassword"},
        {"locked repository is already locked", "RepositoryLocked", "30 minutes"},
        {"damaged pack 12: does not exist", "RepositoryDamaged", "restic check"},
        {"objects-missing 2 objects", "RepositoryDamaged", "(2 objects)"},
        {"restic Fatal: no matching ID found for prefix", "SnapshotNotFound", "status.backups"},
        {"unreadable open /nextcloud/data/No space left: permission denied", "BackupFailed",
         "could not be read"},
        {"database ERROR 1045: Access denied", "BackupFailed", "spec.database"},
        {"no-database ", "BackupFailed", "the database is empty or gone; restore"},
        {"encrypted", "BackupFailed", "maxPause"},
        {"sh: php: not found\n", "BackupFailed", "container c of its Job has failed: sh: php: not"},
        {"", "BackupFailed", "container c"},
    };

    array_each (row, rows) {
        struct backup_failure failure = backup_failure_explain(arena, &backup, "c", row->words);
        about(row->words);
        expect_text(reason_name(failure.reason), row->reason);
        expect_mention(failure.message, row->mention);
    }
    expect_number(
        backup_failure_explain(arena, &(struct backup_task){TASK_RESTORE}, "c", "redis").reason,
        REASON_RESTORE_FAILED);
}

TEST(a_long_detail_keeps_its_end_and_the_cure)
{
    const char *words = text_format(arena, "database first\n%0900d last words", 0);
    const char *message = backup_failure_explain(arena, &backup, "c", words).message;

    expect(strlen(message) < 600);
    expect_mention(message, "(first 000");
    expect_mention(message, "last words); check");
}
