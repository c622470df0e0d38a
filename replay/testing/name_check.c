#include "replay/testing/name_check.h"

#include "base/memory.h"

void name_check_start(NameCheck *check, const Condition *condition) {
    size_t count = condition_name_count(condition);
    *check = (NameCheck){.condition = condition, .is_found = NEW_ARRAY(bool, count), .missing_count = count};
}

void name_check_look(NameCheck *check, const World *world) {
    size_t count = condition_name_count(check->condition), missing_before = check->missing_count;
    size_t first_missing = count;
    for (size_t i = count; check->missing_count > 0 && i-- > 0;) {
        if (!check->is_found[i] && condition_finds_name(check->condition, i, world, NULL)) {
            check->is_found[i] = true;
            check->missing_count--;
        }
        first_missing = check->is_found[i] ? first_missing : i;
    }
    if (first_missing < count && (check->doubt.kind == ERROR_NONE || check->missing_count < missing_before)) {
        condition_finds_name(check->condition, first_missing, world, &check->doubt);
    }
}

void name_check_free(NameCheck *check) {
    free(check->is_found);
}
