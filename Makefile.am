AM_CPPFLAGS = -I$(srcdir) -D_GNU_SOURCE $(LIB_CFLAGS) $(MICROHTTPD_CFLAGS) $(SYSTEMD_CFLAGS) \
	-DSOURCE_ROOT='"$(abs_srcdir)"' -DWORKER_FOLDER='"$(pkglibexecdir)"'
# json_build() has its arguments checked as printf's, but takes NULL for %s: no format-overflow.
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-unused-parameter -Wno-missing-field-initializers -Wno-format-overflow
AM_LDFLAGS = -Wl,--as-needed -pthread
ARFLAGS = cr
COMMON_LIBS = libcommon.a $(LIB_LIBS) -lwslay -lm

bin_PROGRAMS = nextcloud-operator
pkglibexec_PROGRAMS = pool-worker helm-worker occ-exec-worker
noinst_LIBRARIES = libcommon.a libsupervisor.a libworker.a
dist_pkgdata_DATA = conf/crds.yaml conf/rbac.yaml conf/nextcloud-operator.yaml \
	conf/applications-crds.yaml conf/applications-rbac.yaml

nextcloud_operator_SOURCES = supervisor/main.c
nextcloud_operator_LDADD = libsupervisor.a $(COMMON_LIBS) -lev $(MICROHTTPD_LIBS) $(SYSTEMD_LIBS)
LDADD = libworker.a $(COMMON_LIBS)

libcommon_a_SOURCES = \
	ipc/fence.c ipc/fence.h \
	ipc/frame.c ipc/frame.h \
	ipc/messages.c ipc/messages.h \
	lib/base/buffer.c lib/base/buffer.h \
	lib/base/clock.c lib/base/clock.h \
	lib/base/crypto.c lib/base/crypto.h \
	lib/base/embed.h \
	lib/base/error.c lib/base/error.h \
	lib/base/file.c lib/base/file.h \
	lib/base/json.c lib/base/json.h \
	lib/base/json_build.c \
	lib/base/json_scan.c lib/base/json_scan.h \
	lib/base/json_tree.c lib/base/json_tree.h \
	lib/base/listen.c lib/base/listen.h \
	lib/base/log.c lib/base/log.h \
	lib/base/memory.c lib/base/memory.h \
	lib/base/process.c lib/base/process.h \
	lib/base/text.c lib/base/text.h \
	lib/base/title.c lib/base/title.h \
	lib/base/yaml.c lib/base/yaml.h \
	lib/base/yaml_vet.c lib/base/yaml_vet.h \
	lib/kube/access.c lib/kube/access.h \
	lib/kube/client.c lib/kube/client.h \
	lib/kube/exec.c lib/kube/exec.h \
	lib/kube/intake.c lib/kube/intake.h \
	lib/kube/kubeconfig.c lib/kube/kubeconfig.h \
	lib/kube/object.c lib/kube/object.h \
	lib/kube/transport.c lib/kube/transport.h \
	lib/kube/websocket.c lib/kube/websocket.h \
	lib/model/accounts.c lib/model/accounts.h \
	lib/model/agenda.c lib/model/agenda.h \
	lib/model/application.c lib/model/application.h \
	lib/model/application_values.c lib/model/application_values.h \
	lib/model/apps.c lib/model/apps.h \
	lib/model/binding.c lib/model/binding.h \
	lib/model/command.c lib/model/command.h \
	lib/model/config.c lib/model/config.h \
	lib/model/database_check.c lib/model/database_check.h \
	lib/model/election.c lib/model/election.h \
	lib/model/health.c lib/model/health.h \
	lib/model/host.c lib/model/host.h \
	lib/model/kinds.c lib/model/kinds.h \
	lib/model/layers.c lib/model/layers.h \
	lib/model/links.c lib/model/links.h \
	lib/model/manifest.c lib/model/manifest.h \
	lib/model/names.h \
	lib/model/occ_output.c lib/model/occ_output.h \
	lib/model/oidc.c lib/model/oidc.h \
	lib/model/parts.c lib/model/parts.h \
	lib/model/placement.c lib/model/placement.h \
	lib/model/profile_access.c lib/model/profile_access.h \
	lib/model/record.c lib/model/record.h \
	lib/model/references.c lib/model/references.h \
	lib/model/restart.c lib/model/restart.h \
	lib/model/revision.c lib/model/revision.h \
	lib/model/schedule.c lib/model/schedule.h \
	lib/model/source.c lib/model/source.h \
	lib/model/spares.c lib/model/spares.h \
	lib/model/spec.c lib/model/spec.h \
	lib/model/spec_size.c lib/model/spec_size.h \
	lib/model/upgrade.c lib/model/upgrade.h \
	lib/model/values.c lib/model/values.h \
	lib/model/version.c lib/model/version.h

libsupervisor_a_SOURCES = \
	supervisor/cache.c supervisor/cache.h \
	supervisor/credentials.c supervisor/credentials.h \
	supervisor/endpoints.c supervisor/endpoints.h \
	supervisor/http.c supervisor/http.h \
	supervisor/identity.c supervisor/identity.h \
	supervisor/lease.c supervisor/lease.h \
	supervisor/metrics.c supervisor/metrics.h \
	supervisor/mirror.c supervisor/mirror.h \
	supervisor/packer.c supervisor/packer.h \
	supervisor/queue.c supervisor/queue.h \
	supervisor/reload.c supervisor/reload.h \
	supervisor/routes.c supervisor/routes.h \
	supervisor/startup.c supervisor/startup.h \
	supervisor/supervisor.c supervisor/supervisor.h \
	supervisor/systemd.c supervisor/systemd.h \
	supervisor/table.c supervisor/table.h \
	supervisor/tally.c supervisor/tally.h \
	supervisor/timer.h \
	supervisor/watches.c supervisor/watches.h \
	supervisor/worker.c supervisor/worker.h \
	supervisor/workforce.c supervisor/workforce.h

libworker_a_SOURCES = \
	workers/hush.c workers/hush.h \
	workers/job.c workers/job.h \
	workers/status.c workers/status.h \
	workers/store.c workers/store.h

include contrib/kubectl-nextcloud/Makemodule.am

# What EMBED_FILE compiles in, which the compiler's own dependency tracking does not see.
lib/model/apps.$(OBJEXT): conf/keep-limits.php conf/start-apps.sh conf/start-script.sh
lib/model/binding.$(OBJEXT): conf/names.yaml
lib/model/database_check.$(OBJEXT): conf/database-check.yaml conf/database-check.php
lib/model/parts.$(OBJEXT): conf/retry-install.sh
lib/model/spec.$(OBJEXT): conf/profiles.yaml
lib/model/values.$(OBJEXT): conf/values.yaml conf/values-late.yaml
lib/model/version.$(OBJEXT): conf/versions.yaml
EXTRA_DIST = README.md conf/names.yaml conf/profiles.yaml conf/values.yaml conf/versions.yaml \
	conf/database-check.yaml conf/database-check.php conf/keep-limits.php \
	conf/retry-install.sh conf/start-apps.sh conf/start-script.sh conf/values-late.yaml

include contrib/Makemodule.am
include t/fuzz/Makemodule.am
include t/unit/Makemodule.am
include workers/helm/Makemodule.am
include workers/occ/Makemodule.am
include workers/pool/Makemodule.am

# BENCH holds its arguments, such as `handover` or `--help`. The lab builds the programs itself.
.PHONY: bench
bench:
	$(srcdir)/t/bench/run $(BENCH)
