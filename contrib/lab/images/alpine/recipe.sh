# shellcheck shell=bash
# The layer under the images whose makers build on Alpine: BusyBox is its only shell and toolbox.

build_alpine() {
	local root=$WORK/alpine path
	# Debian's BusyBox has more applets. Alpine has each of these, in the same folder.
	local applets=(
		bin/{ash,base64,cat,chgrp,chmod,chown,cp,date,dd,df,echo,false,grep,gunzip,gzip,hostname,ionice}
		bin/{kill,ln,ls,mkdir,mktemp,mv,pidof,ps,pwd,rm,rmdir,sed,sh,sleep,stat,sync,tar,touch,true}
		bin/{uname,usleep,zcat}
		usr/bin/{'[',awk,basename,cmp,cut,diff,dirname,du,env,expr,find,head,id,md5sum,mkfifo,nc,nproc}
		usr/bin/{od,paste,printf,readlink,realpath,seq,setsid,sha256sum,sort,tac,tail,tee,test,timeout}
		usr/bin/{tr,truncate,uniq,wc,wget,which,whoami,xargs,yes}
	)
	BELOW=alpine take_linked alpine usr/bin/busybox
	mkdir -p "$root"/{bin,etc,root,run,usr/local/bin}
	install --directory --mode 1777 "$root/tmp" "$root/var/tmp"
	mv "$root/usr/bin/busybox" "$root/bin"
	for path in lib lib64; do
		ln -s "usr/$path" "$root/$path"
	done
	for path in "${applets[@]}"; do
		ln -s /bin/busybox "$root/$path"
	done
	# Alpine has no user 33.
	printf '%s:x:%s:%s::%s:%s\n' root 0 0 /root /bin/sh nobody 65534 65534 / /sbin/nologin >"$root/etc/passwd"
	printf '%s:x:%s:\n' root 0 nobody 65534 >"$root/etc/group"
	install -D --mode 644 {,"$root"}/etc/ssl/certs/ca-certificates.crt
}
