apiVersion: v2
name: nextcloud-operator
description: Keeps warm Nextcloud instances in pools and hands them to tenants
version: 0.1.0
appVersion: 0.1.0
