<?php
// An S3 bucket. An object's name is the prefix and a file's id, and says nothing else about the file.

namespace StandIn\Storage;

final class Bucket
{
    public readonly string $name;

    /** @param array $settings the arguments of `objectstore` in the configuration */
    public function __construct(private readonly array $settings)
    {
        $this->name = $settings['bucket'];
    }

    public function read(int $id): string
    {
        return $this->demand('GET', $this->key($id));
    }

    public function write(int $id, string $content): void
    {
        // The answer to HEAD has no body, so a refusal is taken for a missing bucket too.
        if (($this->settings['verify_bucket_exists'] ?? true) && in_array($this->request('HEAD', '')[0], [403, 404])) {
            $this->demand('PUT', '');
        }
        $this->demand('PUT', $this->key($id), $content);
    }

    public function delete(int $id): void
    {
        $this->demand('DELETE', $this->key($id));
    }

    private function key(int $id): string
    {
        return ($this->settings['objectPrefix'] ?? 'urn:oid:') . $id;
    }

    private function demand(string $method, string $key, string $body = ''): string
    {
        [$status, $answer] = $this->request($method, $key, $body);
        return intdiv($status, 100) === 2 ? $answer : throw new Unavailable("$method $this->name/$key: $status $answer");
    }

    /** Returns the status, which is 0 if no server answered, and the body. */
    public function request(string $method, string $key, string $body = ''): array
    {
        $given = array_filter($this->settings);
        $region = $given['region'] ?? 'eu-west-1';
        $host = ($given['hostname'] ?? "s3.$region.amazonaws.com") . (isset($given['port']) ? ":{$given['port']}" : '');
        $path = '/' . str_replace('%2F', '/', rawurlencode($key));
        if (isset($given['use_path_style'])) {
            $path = "/$this->name$path";
        } else {
            $host = "$this->name.$host";
        }
        $headers = [...$this->sign($method, $host, $path, $body, $region),
            'content-type: application/octet-stream', 'content-length: ' . strlen($body)];
        $options = ['method' => $method, 'header' => $headers, 'content' => $body, 'ignore_errors' => true];
        $scheme = ($this->settings['use_ssl'] ?? true) ? 'https' : 'http';
        $answer = @file_get_contents("$scheme://$host$path", context: stream_context_create(['http' => $options]));
        return [(int) substr($http_response_header[0] ?? '', strlen('HTTP/1.1 '), 3), (string) $answer];
    }

    /** The headers of Signature Version 4. */
    private function sign(string $method, string $host, string $path, string $body, string $region): array
    {
        [$now, $digest] = [gmdate('Ymd\THis\Z'), hash('sha256', $body)];
        $headers = ["host:$host", "x-amz-content-sha256:$digest", "x-amz-date:$now"];
        $names = 'host;x-amz-content-sha256;x-amz-date';
        $scope = substr($now, 0, 8) . "/$region/s3/aws4_request";
        $request = hash('sha256', implode("\n", [$method, $path, '', ...$headers, '', $names, $digest]));
        $signature = "AWS4{$this->settings['secret']}";
        foreach ([...explode('/', $scope), "AWS4-HMAC-SHA256\n$now\n$scope\n$request"] as $part) {
            $signature = hash_hmac('sha256', $part, $signature, true);
        }
        return [...$headers, "authorization: AWS4-HMAC-SHA256 Credential={$this->settings['key']}/$scope, "
            . "SignedHeaders=$names, Signature=" . bin2hex($signature)];
    }
}
