<?php
// Connects to MySQL as DB_SSLMODE and DB_SSLROOTCERT say. PHP's driver uses TLS only when it is told
// to, and then insists on it. It cannot check a certificate's authority without its name.
// Kubernetes expands a dollar before a bracket or another dollar, so this file has neither.

// Any TLS option switches TLS on. This one also tells our options from somebody's own.
const OUR_CIPHERS = 'DEFAULT:!aNULL:!eNULL';

function mysql_option(string $name): int
{
    return constant(class_exists('Pdo\Mysql') ? "Pdo\\Mysql::ATTR_$name" : "PDO::MYSQL_ATTR_$name");
}

/** @return list<array<int, mixed>> the driver's options for each way that the mode allows, the best first */
function mysql_ways(): array
{
    $authority = getenv('DB_SSLROOTCERT');
    $tls = [mysql_option('SSL_CIPHER') => OUR_CIPHERS, mysql_option('SSL_VERIFY_SERVER_CERT') => (bool) $authority]
        + ($authority ? [mysql_option('SSL_CA') => $authority] : []);
    return match (getenv('DB_SSLMODE') ?: 'prefer') {
        'disable' => [[]],
        'allow' => [[], $tls],
        'prefer' => [$tls, []],
        default => [$tls],
    };
}

/** @return array{PDO, array<int, mixed>} a connection to HOST:PORT, and the way that it took */
function mysql_connect_to(string $address, string $user, string $password): array
{
    $source = 'mysql:charset=utf8mb4;host=' . preg_replace('/:(\d+)\z/', ';port=\1', $address);
    $refusal = null;
    foreach (mysql_ways() as $way) {
        try {
            return [@new PDO($source, $user, $password, $way + [PDO::ATTR_TIMEOUT => 10]), $way];
        } catch (PDOException $error) {
            // The driver's own errors, from 2000 to 2999, say less than the server's.
            $refusal = $refusal && intdiv((int) $refusal->getCode(), 1000) !== 2 ? $refusal : $error;
        }
    }
    // Only the first of a chain says what is wrong with a certificate.
    while ($refusal->getPrevious()) {
        $refusal = $refusal->getPrevious();
    }
    throw $refusal;
}
