/* Which Secrets of the operator's stocks are an instance's (login_stock.h). It changes nothing. */
#pragma once

#include "lib/model/instance/login_sharing.h"
#include "workers/pool/instance/instance_run.h"

struct login_choice {
    enum {
        LOGIN_AS_NAMED, /* no stock has a say */
        LOGIN_OWN,      /* `name` is its Secret, or is to be */
        LOGIN_AWAITED,  /* its files lie where no free Secret leads, so it goes on with its copy */
    } what;
    const char *name;
};

bool login_choice_make(struct instance_run *run, const struct login_layers *layers,
                       const char *purpose, struct login_choice *choice_r);
