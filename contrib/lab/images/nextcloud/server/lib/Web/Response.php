<?php
// An answer to an HTTP request.

namespace StandIn\Web;

final class Response
{
    public function __construct(
        private readonly int $status,
        private readonly string $body = '',
        private readonly array $headers = [],
    ) {
    }

    public static function page(int $status, string $text, array $headers = []): self
    {
        return new self($status, "<!DOCTYPE html>\n<title>The stand-in Nextcloud</title>\n<p>$text</p>\n", $headers);
    }

    public static function unauthorized(): self
    {
        return new self(401, '', ['WWW-Authenticate' => 'Basic realm="Nextcloud", charset="UTF-8"']);
    }

    public function send(): void
    {
        foreach ($this->headers + ['Content-Length' => strlen($this->body)] as $name => $value) {
            header("$name: $value");
        }
        // PHP's own server knows no reason phrase for 207.
        $this->status === 207 ? header('HTTP/1.1 207 Multi-Status') : http_response_code($this->status);
        echo $this->body;
    }
}
