# What makes a test copy harmless, compiled into the operator. Its Job puts the settings into
# config.php and the database before the first start, and its spec cannot undo them.
system:
  mail_smtpmode: "null"
  lookup_server: ""
  updatechecker: false
apps:
  core: {backgroundjobs_mode: none}
  files_sharing:
    outgoing_server2server_share_enabled: "no"
    outgoing_server2server_group_share_enabled: "no"
    incoming_server2server_share_enabled: "no"
    incoming_server2server_group_share_enabled: "no"
    lookupServerEnabled: "no"
    lookupServerUploadEnabled: "no"
  dav: {enableCalendarFederation: "0"}
  spreed: {federation_enabled: "no", enable_matterbridge: "0"}

# Each of these writes to a server that the source uses too.
disabledApps:
  - app_api
  - federation
  - files_external
  - fulltextsearch
  - ldap_write_support
  - mail
  - notify_push
  - webhook_listeners

# Rows by which a user's click would reach other servers and people's phones, with a condition.
deletedRows:
  appconfig: appid = 'user_ldap' AND configkey LIKE '%ldap_turn_on_pwd_change'
  share: share_type IN (6, 9)
  share_external: 1 = 1
  notifications_pushhash: 1 = 1
  notifications_webpush: 1 = 1
  talk_bots_conversation: 1 = 1
