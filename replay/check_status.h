// How a check came out: of a recording, a test, a variant or a whole suite.
#pragma once

// From the best to the worst.
typedef enum CheckStatus {
    CHECK_PASSED,
    CHECK_CANNOT_JUDGE, // another engine made what it would be compared with
    CHECK_FAILED,
    CHECK_ERROR, // its input is bad, so it could not be made
    CHECK_INTERRUPTED,
} CheckStatus;

static inline CheckStatus check_status_worst(CheckStatus a, CheckStatus b) {
    return a > b ? a : b;
}
