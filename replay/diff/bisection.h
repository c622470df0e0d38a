// Narrows the changes down to those that matter, by adaptive group testing: a set that does nothing is
// cleared with two experiments however large it is, and the weightiest of the rest is split next.
#pragma once

#include "replay/diff/laboratory.h"

enum {
    // So few changes are told one by one, even if they are of one series.
    FEW_CHANGES = 4
};

typedef ARRAY(ChangeSet) ChangeSets;

// `sets` starts as one set of all the candidates, in which those of a series lie side by side. It ends as the
// sets that matter.
void bisect_changes(Laboratory *laboratory, ChangeSets *sets);

const Change *candidate_at(const Laboratory *laboratory, size_t index);
// How many of the set's first changes are of one series.
size_t first_series_length(const Laboratory *laboratory, ChangeSet set);
