<?php
// Mail, from SMTP_* and MAIL_*. Without a host and both halves of the sender, all are ignored.

use StandIn\Env;

$required = array_map(Env::text(...), [
    'mail_smtphost' => 'SMTP_HOST',
    'mail_from_address' => 'MAIL_FROM_ADDRESS',
    'mail_domain' => 'MAIL_DOMAIN',
]);
if (!in_array('', $required, true)) {
    [$secure, $name, $password] = [Env::text('SMTP_SECURE'), Env::text('SMTP_NAME'), Env::secret('SMTP_PASSWORD')];
    $CONFIG = $required + [
        'mail_smtpmode' => 'smtp',
        'mail_smtpsecure' => $secure,
        'mail_smtpport' => Env::text('SMTP_PORT') ?: ($secure ? 465 : 25),
        'mail_smtpauth' => $name && $password,
        'mail_smtpauthtype' => Env::text('SMTP_AUTHTYPE', 'LOGIN'),
        'mail_smtpname' => $name,
        'mail_smtppassword' => $password,
    ];
}
