// Operators and functions. Each gives the same bits on any machine, and NaN if it is given NaN.
#include "sim/features/rules/expression.h"
#include "sim/math/libm.h"

#define OF_EACH(name, formula)                                                                               \
    static double name(double a, double b, double c) {                                                       \
        return isnan(a) || isnan(b) || isnan(c) ? NAN : (formula);                                           \
    }

OF_EACH(add, a + b)
OF_EACH(subtract, a - b)
OF_EACH(multiply, (a * b))
OF_EACH(divide, a / b)
OF_EACH(modulo, a - floor(a / b) * b)
OF_EACH(negate, 0 - a)
OF_EACH(absolute, fabs(a))
OF_EACH(square_root, sqrt(a))
OF_EACH(round_down, floor(a))
OF_EACH(round_up, ceil(a))
OF_EACH(round_nearest, round(a))
OF_EACH(sine, exact_sin(a))
OF_EACH(cosine, exact_cos(a))
OF_EACH(angle_of, exact_atan2(a, b))
OF_EACH(lesser, MIN(a, b))
OF_EACH(greater, MAX(a, b))
OF_EACH(clamp, CLAMP(a, b, c))

// Vectors have no order, and what is missing compares with nothing, so both give false.
#define COMPARISON(name, operator)                                                                           \
    static Value name(const Value *sides, Scope *scope) {                                                    \
        (void)scope;                                                                                         \
        bool are_numbers =                                                                                   \
            !sides[0].is_vector && !sides[1].is_vector && !isunordered(sides[0].x, sides[1].x);              \
        return value_of_number(are_numbers && sides[0].x operator sides[1].x);                               \
    }

COMPARISON(is_less, <)
COMPARISON(is_at_most, <=)
COMPARISON(is_more, >)
COMPARISON(is_at_least, >=)
COMPARISON(is_equal, ==)
COMPARISON(is_unequal, !=)

#define OF_WHOLE(name, formula)                                                                              \
    static Value name(const Value *given, Scope *scope) {                                                    \
        (void)given;                                                                                         \
        (void)scope;                                                                                         \
        return value_of_number(formula);                                                                     \
    }

OF_WHOLE(length, sqrt(given->x * given->x + given->y * given->y + given->z * given->z))
OF_WHOLE(part_x, given->is_vector ? given->x : NAN)
OF_WHOLE(part_y, given->is_vector ? given->y : NAN)
OF_WHOLE(part_z, given->is_vector ? given->z : NAN)
OF_WHOLE(tick_now, (double)scope->world->tick)
OF_WHOLE(time_now, (double)scope->world->tick / scope->world->scene->settings.rate)
OF_WHOLE(seconds_of_ticks, given->x / scope->world->scene->settings.rate)
OF_WHOLE(random_number,
         given[0].x + (given[1].x - given[0].x) * ldexp((double)(random_u64(scope->random) >> 11), -53))

static Value make_vector(const Value *parts, Scope *scope) {
    (void)scope;
    bool is_nested = parts[0].is_vector || parts[1].is_vector || parts[2].is_vector;
    return (Value){is_nested ? NAN : parts[0].x, parts[1].x, parts[2].x, true};
}

// The names that are not words belong to the parser.
const Function function_table[] = {
    {"+", 2, add},
    {"-", 2, subtract},
    {"*", 2, multiply},
    {"/", 2, divide},
    {"%", 2, modulo},
    {"0-", 1, negate},
    {"<", 2, NULL, is_less},
    {"<=", 2, NULL, is_at_most},
    {">", 2, NULL, is_more},
    {">=", 2, NULL, is_at_least},
    {"==", 2, NULL, is_equal},
    {"!=", 2, NULL, is_unequal},
    {"[]", 3, NULL, make_vector},
    {".x", 1, NULL, part_x},
    {".y", 1, NULL, part_y},
    {".z", 1, NULL, part_z},
    {"1ticks", 1, NULL, seconds_of_ticks},
    {"abs", 1, absolute},
    {"sqrt", 1, square_root},
    {"floor", 1, round_down},
    {"ceil", 1, round_up},
    {"round", 1, round_nearest},
    {"sin", 1, sine},
    {"cos", 1, cosine},
    {"atan2", 2, angle_of},
    {"min", 2, lesser},
    {"max", 2, greater},
    {"clamp", 3, clamp},
    {"length", 1, NULL, length},
    {"random", 2, NULL, random_number},
    {"tick", 0, NULL, tick_now},
    {"time", 0, NULL, time_now},
    {0},
};

const Function *function_find(const char *name) {
    for (const Function *function = function_table; function->name; function++) {
        if (text_equal(function->name, name)) {
            return function;
        }
    }
    return NULL;
}
