// What every function of orrery.h does on its way in and out.
//
//     Call call;
//     call_begin(&call, error);
//     return call_end(&call, do_the_work(..., &call.error));
#pragma once

#include "base/error.h"
#include "base/numeric_mode.h"
#include "library/orrery.h"

typedef struct Call {
    Error error;
    OrreryError *report;
    NumericMode hosts_mode;
} Call;

void call_begin(Call *call, OrreryError *report);
// These give their second argument. False and NULL are failures, and are reported.
bool call_end(Call *call, bool succeeded);
void *call_end_with(Call *call, void *result);

// Fails if `argument` is NULL.
#define REQUIRE(argument, error) ((argument) || error_null(#argument, error))
bool error_null(const char *name, Error *error);

// Copies options of any release's size over zeros. `given` may be NULL. A member that is added to a struct
// must lie past its old size: an older program's padding holds anything.
bool options_read(const void *given, void *options, size_t size, Error *error);

// Asks the thread's interrupt check, if that is due. Quick enough for every tick.
bool call_may_go_on(Error *error);
