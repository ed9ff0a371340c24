apiVersion: v2
name: nextcloud
description: A stand-in for the official Nextcloud chart, with its names, labels and values
version: 9.2.4
appVersion: 34.0.1
