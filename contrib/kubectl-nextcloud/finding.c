/* Telling a fault from a lack of rights. */
#include "contrib/kubectl-nextcloud/finding.h"

#include "lib/base/text.h"

struct finding finding_from_error(struct visit *visit, const char *deed)
{
    if (session_was_refused(visit->session))
        return finding_of(visit, RESULT_SKIPPED, "not checked: you may not %s", deed);
    if (visit->session->error.reason)
        return finding_of(visit, RESULT_SKIPPED, "not checked: the CRDs are missing");
    return finding_of(visit, RESULT_FAILED, "cannot %s: %s", deed, visit->session->error.text);
}
