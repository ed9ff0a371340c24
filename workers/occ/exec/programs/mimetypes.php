// The one step of `occ maintenance:repair --include-expensive` that the admin page asks for. It needs
// no maintenance mode.
OCP\Server::get(OC\Repair\RepairMimeTypes::class)->run(new OC\Migration\NullOutput());
return 0;
