<?php
// The migration of mimetypes. The stand-in's files have none, so it only notes the version.

namespace OC\Repair;

final class RepairMimeTypes
{
    public function __construct(private readonly \StandIn\Server $server)
    {
    }

    public function run(\OC\Migration\NullOutput $output): void
    {
        $this->server->appConfig->set('files', 'mimetype_version', $this->server->dataVersion(), 'string');
    }
}
