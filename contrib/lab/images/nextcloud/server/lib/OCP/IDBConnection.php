<?php
// The database, for scripts.

namespace OCP;

final class IDBConnection
{
    public function __construct(private readonly \StandIn\Server $server)
    {
    }

    public function executeQuery(string $sql, array $params = []): \PDOStatement
    {
        return $this->server->database->run(str_replace('*PREFIX*', 'oc_', $sql), $params);
    }

    public function executeStatement(string $sql, array $params = []): int
    {
        return $this->executeQuery($sql, $params)->rowCount();
    }

    public function tableExists(string $table): bool
    {
        return $this->server->database->hasTable("oc_$table");
    }

    public function beginTransaction(): void
    {
        $this->server->database->connect()->beginTransaction();
    }

    public function commit(): void
    {
        $this->server->database->connect()->commit();
    }
}
