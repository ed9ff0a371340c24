<?php
// What an app's migration extends. The stand-in calls only this step, and has no output or schema to give it.

namespace OCP\Migration;

abstract class SimpleMigrationStep
{
    public function postSchemaChange($output, $schema, $options)
    {
    }
}
