// Runs an occ command exactly as `php occ` would. That ends the process.
require './console.php';
