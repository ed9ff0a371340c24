# The built-in version map, compiled into the operator. The NextcloudVersionMap "default" lies over
# it. An entry without an image means the official nextcloud:VERSION-apache.

# For entries that name no chart. The image is always pinned, so one chart serves every version.
chartVersion: 9.2.4

aliases:
  stable: 33.0.7
  latest: 34.0.2

versions:
  32.0.2: {}
  32.0.13: {}
  33.0.2: {}
  33.0.7: {}
  34.0.1: {}
  34.0.2: {}
