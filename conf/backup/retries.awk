# Passes restic's complaints on, and kills it once it has retried one request for about 40 s.
# By itself it would go on for 15 minutes.
/ operation successful after / {
	delete tries[$1]
	next
}
/ returned error, retrying after / {
	if (!tries[$1]++)
		since[$1] = systime()
	if (tries[$1] <= 5 && systime() - since[$1] < 40)
		next
	sub(/.* returned error, retrying after [^ ]* /, "")
	print
	system("kill -KILL " restic)
	exit
}
{ print }
