#include "sim/features/generate/turtle.h"

#include "base/memory_reserve.h"

typedef struct Turtle {
    Pose pose;
    float step, radius;
    float drawn_radius; // where the last branch ended, so that the next one joins it
} Turtle;

static void turn(Turtle *turtle, Vec3 axis, const TurtleStyle *style, Random *random) {
    float degrees = style->angle_deg + random_between(random, -style->jitter_deg, style->jitter_deg);
    Quat rotation = quat_from_axis_angle(axis, (float)(degrees * RADIANS_PER_DEGREE));
    turtle->pose.rotation = quat_normalize(quat_multiply(turtle->pose.rotation, rotation));
}

static void advance(Turtle *turtle, const TurtleStyle *style, Plant *plant) {
    Vec3 heading = quat_rotate(turtle->pose.rotation, vec3_make(0, 0, 1));
    if (style->droop != 0) {
        Vec3 bent = vec3_normalize(vec3_sub(heading, vec3_make(0, 0, style->droop)));
        turtle->pose.rotation =
            quat_normalize(quat_multiply(quat_between(heading, bent), turtle->pose.rotation));
        heading = bent;
    }
    if (plant) {
        ARRAY_PUSH(&plant->branches,
                   (Branch){turtle->pose, turtle->step, turtle->drawn_radius, turtle->radius});
    }
    turtle->drawn_radius = turtle->radius;
    turtle->pose.position = vec3_add(turtle->pose.position, vec3_scale(heading, turtle->step));
}

static void obey(Turtle *turtle, char symbol, const TurtleStyle *style, Random *random, Plant *plant) {
    static const char turn_symbols[] = "+-&^/\\";
    static const Vec3 turn_axes[] = {{0, 1, 0}, {0, -1, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
    const char *turn_symbol = strchr(turn_symbols, symbol);
    if (turn_symbol) {
        turn(turtle, turn_axes[turn_symbol - turn_symbols], style, random);
    } else if (symbol == 'F' || symbol == 'G' || symbol == 'f') {
        advance(turtle, style, symbol == 'f' ? NULL : plant);
    } else if (symbol == '|') {
        turtle->pose.rotation = quat_multiply(turtle->pose.rotation, (Quat){0, 1, 0, 0});
    } else if (symbol == '!') {
        turtle->radius *= style->taper;
    } else if (symbol == '"') {
        turtle->step *= style->shorten;
    } else if (symbol == 'L') {
        ARRAY_PUSH(&plant->leaves, (Leaf){turtle->pose, random_between(random, 0, 1)});
    }
}

typedef struct WordCounts {
    size_t branches, leaves, greatest_depth;
} WordCounts;

static bool check_word(const char *word, const TurtleStyle *style, int64_t most_triangles, WordCounts *counts,
                       Error *error) {
    int64_t depth = 0;
    for (; *word && depth >= 0; word++) {
        counts->greatest_depth = MAX(counts->greatest_depth, (size_t)depth);
        counts->branches += *word == 'F' || *word == 'G';
        counts->leaves += *word == 'L';
        depth += (*word == '[') - (*word == ']');
    }
    int64_t triangles =
        2 * (int64_t)counts->leaves + (style->radius > 0 ? 2 * style->sides : 1) * (int64_t)counts->branches;
    if (depth != 0) {
        return error_set(error, ERROR_INVALID, "its brackets do not match");
    }
    if (triangles == 0) {
        return error_set(error, ERROR_INVALID, "it draws nothing: the last word has no F, G or L");
    }
    return triangles <= most_triangles ||
           error_set(error, ERROR_LIMIT,
                     "%lld triangles are past the limit of %lld in a mesh (--max-triangles)",
                     (long long)triangles, (long long)most_triangles);
}

bool turtle_draw(const char *word, const TurtleStyle *style, int64_t most_triangles, Random *random,
                 Plant *plant, Error *error) {
    WordCounts counts = {0};
    if (!check_word(word, style, most_triangles, &counts, error) ||
        !memory_check_large(counts.branches * sizeof(Branch) + counts.leaves * sizeof(Leaf) +
                                counts.greatest_depth * sizeof(Turtle),
                            error)) {
        return false;
    }
    ARRAY(Turtle) stack = {0};
    ARRAY_RESERVE(&stack, counts.greatest_depth + 1);
    ARRAY_RESERVE(&plant->branches, counts.branches);
    ARRAY_RESERVE(&plant->leaves, counts.leaves);
    ARRAY_PUSH(&stack, (Turtle){pose_identity(), style->step, style->radius, style->radius});
    for (; *word; word++) {
        Turtle turtle = stack.items[stack.count - 1];
        if (*word == '[') {
            ARRAY_PUSH(&stack, turtle);
        } else if (*word == ']') {
            stack.count--;
        } else {
            obey(&stack.items[stack.count - 1], *word, style, random, plant);
        }
    }
    ARRAY_FREE(&stack);
    return true;
}

void plant_free(Plant *plant) {
    ARRAY_FREE(&plant->branches);
    ARRAY_FREE(&plant->leaves);
}
