<?php
// S3 as the primary storage, from OBJECTSTORE_S3_*.

use StandIn\Env;

if ($bucket = Env::text('OBJECTSTORE_S3_BUCKET')) {
    $arguments = [
        'bucket' => $bucket,
        'objectPrefix' => Env::text('OBJECTSTORE_S3_OBJECT_PREFIX', 'urn:oid:'),
        'hostname' => Env::text('OBJECTSTORE_S3_HOST'),
        'port' => Env::text('OBJECTSTORE_S3_PORT'),
        'region' => Env::text('OBJECTSTORE_S3_REGION'),
        'storageClass' => Env::text('OBJECTSTORE_S3_STORAGE_CLASS'),
        'key' => Env::secret('OBJECTSTORE_S3_KEY'),
        'secret' => Env::secret('OBJECTSTORE_S3_SECRET'),
        'use_ssl' => Env::flag('OBJECTSTORE_S3_SSL', true),
        'autocreate' => Env::flag('OBJECTSTORE_S3_AUTOCREATE', true),
        'use_path_style' => Env::flag('OBJECTSTORE_S3_USEPATH_STYLE', false),
        'legacy_auth' => Env::flag('OBJECTSTORE_S3_LEGACYAUTH', false),
    ] + array_filter(['sse_c_key' => Env::secret('OBJECTSTORE_S3_SSE_C_KEY')]);
    $CONFIG = ['objectstore' => ['class' => '\OC\Files\ObjectStore\S3', 'arguments' => $arguments]];
}
