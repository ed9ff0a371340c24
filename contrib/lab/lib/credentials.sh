# shellcheck shell=bash
# A lab's certificate authority, keys and kubeconfig files.

credentials_create() (
	local token new_key=(-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365)
	cd "$DIR" || exit
	umask 077
	{
		openssl req -x509 "${new_key[@]}" -subj /CN=lab-ca -keyout ca.key -out ca.crt \
			-addext keyUsage=critical,keyCertSign
		openssl req -x509 "${new_key[@]}" -subj /CN=kubernetes -CA ca.crt -CAkey ca.key \
			-keyout etc/server.key -out etc/server.crt \
			-addext basicConstraints=CA:FALSE -addext extendedKeyUsage=serverAuth \
			-addext "subjectAltName=$(api_server_names)"
		openssl ecparam -name prime256v1 -genkey -noout -out etc/accounts.key
	} 2>log/openssl.log || die "openssl cannot make the lab's keys: $(<log/openssl.log)"
	chmod 644 ca.crt

	token=$(openssl rand -hex 16)
	echo "$token,admin,admin,system:masters" >etc/tokens.csv
	kubeconfig_write kubeconfig admin "$token" default
	give_to_lab ca.key ca.crt etc
)

api_server_names() {
	printf 'IP:%s,' 127.0.0.1 "$NODE_IP" "$API_SERVICE_IP"
	printf 'DNS:%s,' kubernetes{,.default{,.svc{,.cluster.local}}}
	echo DNS:localhost
}

# kubeconfig_write FILE USER TOKEN NAMESPACE
kubeconfig_write() {
	install --mode 600 --owner "$HOST_UID" --group "$HOST_UID" /dev/null "$DIR/$1"
	cat >"$DIR/$1" <<END
apiVersion: v1
kind: Config
current-context: lab
clusters:
  - name: lab
    cluster:
      server: $API_URL
      certificate-authority-data: $(base64 --wrap 0 "$DIR/ca.crt")
users:
  - name: $2
    user:
      token: "$3"
contexts:
  - name: lab
    context:
      cluster: lab
      user: $2
      namespace: $4
END
}
