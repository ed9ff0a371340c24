// Run with `php -r`, after mysql-connect.php, before the first install: counts Nextcloud's tables in an
// external database. It writes nothing there. The answer is {"found": N} or {"error": TEXT}.
// Kubernetes expands a dollar before a bracket or another dollar, so this file has neither.

function login(string $key): string
{
    return file_get_contents("/operator-database/$key");
}

/** @return string[] */
function postgresql_tables(string $host, string $port, string $name): array
{
    // Not in the DSN, where a name could pass for an option.
    putenv('PGHOST=' . trim($host, '[]'));
    putenv("PGPORT=$port");
    $connect = function (string $database): PDO {
        putenv("PGDATABASE=$database");
        return new PDO('pgsql:', login('user'), login('password'), [PDO::ATTR_TIMEOUT => 10]);
    };
    try {
        return $connect($name)->query('SELECT tablename FROM pg_tables')->fetchAll(PDO::FETCH_COLUMN);
    } catch (PDOException $refusal) {
        // The install makes a database that does not exist, but only the server can say so.
        try {
            $all = $connect('postgres')->query('SELECT datname FROM pg_database');
        } catch (PDOException) {
            throw $refusal;
        }
        return in_array($name, $all->fetchAll(PDO::FETCH_COLUMN), true) ? throw $refusal : [];
    }
}

/** @return string[] */
function mysql_tables(string $host, string $port, string $name): array
{
    $unknown_database = 1049;
    [$server] = mysql_connect_to("$host:$port", login('user'), login('password'));
    try {
        return $server->query('SHOW TABLES FROM `' . str_replace('`', '``', $name) . '`')->fetchAll(PDO::FETCH_COLUMN);
    } catch (PDOException $refusal) {
        return $refusal->errorInfo[1] === $unknown_database ? [] : throw $refusal;
    }
}

try {
    $list = $argv[1] === 'mysql' ? 'mysql_tables' : 'postgresql_tables';
    $tables = $list(login('serverHost'), login('serverPort'), login('name'));
    // The prefix oc_ is only a default.
    $answer = ['found' => count(preg_grep('/^oc_|(appconfig|filecache)\z/i', $tables))];
} catch (PDOException $error) {
    $answer = ['error' => substr($error->getMessage(), 0, 400)];
}
exit(file_put_contents('/dev/termination-log', json_encode($answer, JSON_INVALID_UTF8_SUBSTITUTE)) ? 0 : 1);
