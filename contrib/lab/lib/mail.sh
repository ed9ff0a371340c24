# shellcheck shell=bash
# The SMTP sink that 'lab add DIR mail' starts, with its mails in the folder mail.

readonly MAIL_PORT=2525

mail_add() {
	mkdir -p "$DIR/mail"
	{
		flock 9
		daemon_pid mail >/dev/null || mail_launch 9<&-
		daemon_await mail as_admin curl --silent --max-time 1 --request NOOP "smtp://$NODE_IP:$MAIL_PORT"
	} 9<"$DIR/mail"
}

mail_launch() {
	install --mode 644 "$LAB/mail_sink.py" "$DIR/etc"
	give_to_lab "$DIR/mail"
	daemon_launch mail python3 etc/mail_sink.py "$NODE_IP" "$MAIL_PORT" mail
}
