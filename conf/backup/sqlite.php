<?php
// sqlite.php FILE STATEMENT: runs the statement, and prints the first value of its result.

try {
    $database = new PDO("sqlite:$argv[1]", options: [PDO::ATTR_TIMEOUT => 60]);
    echo $database->query($argv[2])->fetchColumn();
} catch (PDOException $error) {
    fwrite(STDERR, $error->getMessage());
    exit(1);
}
