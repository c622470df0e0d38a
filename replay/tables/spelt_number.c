#include "replay/tables/spelt_number.h"

#include <math.h>

enum {
    LONGEST_NUMBER = 127,
    GROUP_DIGITS = 3,
};

static const char digits[] = "0123456789";

typedef struct Spelling {
    char text[LONGEST_NUMBER + 1]; // in ASCII, with a space for each mark that can only group
    char mark;                     // the '.' or ',' that may be the decimal one, or 0
    bool is_doubtful;              // that mark may as well come after the thousands
} Spelling;

static char next_in_ascii(const char **text) {
    static const struct {
        const char *spelt;
        char plain;
    } signs[] = {{"\u2212", '-'}, {"\u00A0", ' '}, {"\u202F", ' '}, {"\u2019", ' '}, {"'", ' '}};
    for (size_t i = 0; (**text == '\'' || (unsigned char)**text > 0x7F) && i < COUNT_OF(signs); i++) {
        if (text_starts_with(*text, signs[i].spelt)) {
            *text += strlen(signs[i].spelt);
            return signs[i].plain;
        }
    }
    return *(*text)++;
}

// Empty if it is too long.
static Spelling spell(const char *text) {
    Spelling spelling = {0};
    for (size_t size = 0; *text; size++) {
        if (size == LONGEST_NUMBER) {
            return (Spelling){0};
        }
        spelling.text[size] = next_in_ascii(&text);
    }
    const char *start = spelling.text + strspn(spelling.text, "+-");
    const char *first = strpbrk(start, ".,"), *last = first;
    for (const char *next = first; next; next = strpbrk(next + 1, ".,")) {
        last = next;
    }
    if (!first || (first != last && *first == *last)) {
        return spelling;
    }
    size_t before = strspn(start, digits);
    spelling.mark = *last;
    spelling.is_doubtful = start + before == last && before >= 1 && before <= GROUP_DIGITS && *start != '0' &&
                           strspn(last + 1, digits) == GROUP_DIGITS && !last[1 + GROUP_DIGITS];
    return spelling;
}

void decimal_marks_note(DecimalMarks *marks, const char *text) {
    Spelling spelling = spell(text);
    marks->point |= spelling.mark == '.' && !spelling.is_doubtful;
    marks->comma |= spelling.mark == ',' && !spelling.is_doubtful;
}

// Any mark but the decimal one must stand between digits, before that one, and have three digits after it.
static double value_of(const Spelling *spelling) {
    char plain[LONGEST_NUMBER + 1];
    size_t size = 0;
    bool is_in_fraction = false;
    for (const char *at = spelling->text; *at; at++) {
        if (*at == spelling->mark) {
            plain[size++] = '.';
            is_in_fraction = true;
        } else if (*at != '.' && *at != ',' && *at != ' ') {
            plain[size++] = *at;
        } else if (is_in_fraction || size == 0 || !strchr(digits, at[-1]) ||
                   strspn(at + 1, digits) != GROUP_DIGITS) {
            return NAN;
        }
    }
    plain[size] = '\0';
    double value = NAN;
    text_to_double(plain, &value);
    return value;
}

bool spelt_number_read(const char *text, DecimalMarks marks, bool is_count, double *value, Error *error) {
    Spelling spelling = spell(text);
    if (spelling.is_doubtful) {
        bool is_comma = spelling.mark == ',';
        bool is_in_use = is_comma ? marks.comma : marks.point;
        bool is_other_in_use = is_comma ? marks.point : marks.comma;
        if (is_other_in_use && !is_in_use && is_count) {
            spelling.mark = 0;
        } else if (is_other_in_use || (is_comma && !is_in_use && !marks.prefers_comma)) {
            return error_set(error, ERROR_INVALID,
                             "\"%s\" may be a fraction or thousands: save the table with one decimal mark, "
                             "and no thousands separators",
                             text);
        }
    }
    *value = value_of(&spelling);
    return true;
}
