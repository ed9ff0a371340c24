# shellcheck shell=bash
# The Ingress controller and Gateway that 'lab add DIR ingress' starts: Traefik.

# Those that are reserved for examples and tests. Pods find every name in them at Traefik.
readonly INGRESS_ZONES=(test example example.com example.net example.org)

ingress_add() {
	mkdir -p "$DIR/ingress"
	{
		flock 9
		daemon_pid traefik >/dev/null || ingress_launch 9<&-
		daemon_await traefik ingress_is_ready 9<&-
	} 9<"$DIR/ingress"
}

# Leaves the cluster as 'lab up' made it: without an IngressClass, and without the Gateway API.
ingress_remove() {
	daemon_stop traefik KILL || die "Traefik does not end; run 'lab down $DIR'"
	as_admin kubectl delete --ignore-not-found --filename "$LAB/etc/gateway-api.yaml" >/dev/null
	as_admin kubectl delete --ignore-not-found ingressclass/traefik secret/lab-tls >/dev/null
	rm -f "$DIR/etc/ingress.zones"
	ingress_reload_dns
}

ingress_launch() {
	as_admin kubectl apply --filename "$LAB/etc/gateway-api.yaml" >/dev/null
	as_admin kubectl wait --for condition=Established --filename "$LAB/etc/gateway-api.yaml" >/dev/null
	ingress_create_certificate
	as_admin kubectl apply --filename "$LAB/etc/ingress.yaml" >/dev/null

	sed "s/NODE_IP/$NODE_IP/" "$LAB/etc/traefik.yaml" >"$DIR/ingress/traefik.yaml"
	give_to_lab "$DIR/ingress"
	daemon_launch traefik KUBECONFIG=kubeconfig traefik --configFile=ingress/traefik.yaml

	install --mode 644 /dev/stdin "$DIR/etc/ingress.zones" <<-END
		${INGRESS_ZONES[*]} {
		  bind $NODE_IP
		  template IN A {
		    answer "{{ .Name }} 1 IN A $NODE_IP"
		  }
		  template ANY ANY
		}
	END
	ingress_reload_dns
}

ingress_create_certificate() {
	local files=$DIR/ingress/tls
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 -subj /CN=lab \
		-CA "$DIR/ca.crt" -CAkey "$DIR/ca.key" -keyout "$files.key" -out "$files.crt" \
		-addext basicConstraints=CA:FALSE -addext extendedKeyUsage=serverAuth \
		-addext 'subjectAltName=DNS:*.example.com,DNS:*.example.test' 2>"$DIR/log/openssl.log" ||
		die "openssl cannot make the Gateway's certificate: $(<"$DIR/log/openssl.log")"
	as_admin kubectl create secret tls lab-tls --cert "$files.crt" --key "$files.key" \
		--dry-run=client --output yaml | as_admin kubectl apply --filename - >/dev/null
}

# A lab without a node has no DNS.
ingress_reload_dns() {
	local pid
	pid=$(daemon_pid coredns) || return 0
	kill -USR1 "$pid"
}

# Traefik shows that certificate only once it has loaded the Gateway.
ingress_is_ready() {
	as_admin curl --silent --max-time 1 --cacert "$DIR/ca.crt" --connect-to "::$NODE_IP:" \
		https://lab.example.com/
}
