// L-systems: every symbol of a word is rewritten at once, some number of times, and a turtle draws the
// result. As a shape:
//
//     {"type": "lsystem", "axiom": "F", "rules": {"F": "F+F--F+F"}, "iterations": 4, "angle_deg": 60}
//
// A rule may be a list, of which each rewriting takes one at random: ["F[+F]", {"to": "F[-F]", "weight": 2}].
// What it reads is a SHAPE_MESH whose `file` is generated.
#include "base/attempt.h"
#include "sim/definitions/shape.h"
#include "sim/features/generate/turtle.h"
#include "sim/formats/scene_reader.h"
#include "sim/math/random.h"

typedef struct Production {
    const char *to;
    float weight;
} Production;

enum {
    LSYSTEM_ALPHABET = 128
};

typedef struct Grammar {
    const char *axiom;
    List rules[LSYSTEM_ALPHABET]; // of Production, by symbol
    int iterations;
} Grammar;

static const char *choose_production(List rule, Random *random) {
    const Production *productions = rule.items;
    if (rule.count == 1) {
        return productions[0].to;
    }
    float total = 0;
    for (size_t i = 0; i < rule.count; i++) {
        total += productions[i].weight;
    }
    float left = random_between(random, 0, total);
    size_t chosen = 0;
    while (chosen + 1 < rule.count && left >= productions[chosen].weight) {
        left -= productions[chosen++].weight;
    }
    return productions[chosen].to;
}

typedef struct Rewriting {
    const Grammar *grammar;
    int64_t most_symbols;
    Random *random;
    Buffer word, next;
    int iteration;
} Rewriting;

// Stops early once the word is too long.
static void rewrite(void *context) {
    Rewriting *job = context;
    const Grammar *grammar = job->grammar;
    size_t most = (size_t)job->most_symbols;
    buffer_append_text(&job->word, grammar->axiom);
    for (; job->iteration < grammar->iterations && job->word.size <= most; job->iteration++) {
        buffer_truncate(&job->next, 0);
        for (size_t i = 0; i < job->word.size && job->next.size <= most; i++) {
            unsigned char symbol = (unsigned char)job->word.data[i];
            if (symbol < LSYSTEM_ALPHABET && grammar->rules[symbol].count > 0) {
                buffer_append_text(&job->next, choose_production(grammar->rules[symbol], job->random));
            } else {
                buffer_append_char(&job->next, (char)symbol);
            }
        }
        Buffer spent = job->word;
        job->word = job->next;
        job->next = spent;
    }
}

// The caller frees `word`, even after a failure.
static bool grammar_rewrite(const Grammar *grammar, int64_t most_symbols, Random *random, Buffer *word,
                            Error *error) {
    Rewriting job = {grammar, most_symbols, random};
    bool had_memory = attempt_run(rewrite, &job, NULL, error);
    buffer_free(&job.next);
    *word = job.word;
    return had_memory &&
           ((int64_t)word->size <= most_symbols ||
            error_set(error, ERROR_LIMIT,
                      "iteration %d is past the limit of %lld symbols in an L-system (--max-symbols)",
                      job.iteration, (long long)most_symbols));
}

typedef struct LSystem {
    Grammar grammar;
    TurtleStyle style;
    int64_t seed;
    float solid_radius;
} LSystem;

static const Field production_fields[] = {
    {"to", FIELD_STRING, offsetof(Production, to), .required = true, .help = "What the symbol becomes"},
    {"weight", FIELD_FLOAT, offsetof(Production, weight), .range = BETWEEN(1e-9, 1e9),
     .help = "How likely this one is (1)"},
    {0},
};

static const Schema production_schema = {"production", production_fields, sizeof(Production),
                                         .defaults = &(Production){.weight = 1}};

static bool read_rule(JsonReader *reader, json_t *rules, const char *symbol, List *rule) {
    enum {
        MOST_PRODUCTIONS = 64
    };
    json_t *value = json_object_get(rules, symbol);
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    if (count == 0 || count > MOST_PRODUCTIONS) {
        return json_fail(reader, rules, symbol, "a rule has from 1 to %d choices", MOST_PRODUCTIONS);
    }
    Production *productions = arena_allocate(reader->arena, count, sizeof *productions);
    *rule = (List){productions, count};
    for (size_t i = 0; i < count; i++) {
        json_t *choice = json_is_array(value) ? json_array_get(value, i) : value;
        if (json_is_string(choice)) {
            productions[i] = (Production){json_string_value(choice), 1};
        } else if (!json_is_object(choice)) {
            return json_fail(reader, rules, symbol,
                             "expected a string, or a list of strings or of {\"to\", \"weight\"}");
        } else if (!json_read(reader, &production_schema, choice, &productions[i])) {
            return false;
        }
    }
    return true;
}

static bool read_rules(JsonReader *reader, const Field *field, json_t *object, void *target) {
    json_t *rules = json_object_get(object, field->key);
    if (!json_is_object(rules)) {
        return json_fail(reader, object, field->key, "expected an object such as {\"F\": \"F+F\"}, not %s",
                         json_type_name(rules));
    }
    const char *symbol;
    json_t *value;
    json_object_foreach(rules, symbol, value) {
        if (strlen(symbol) != 1) {
            return json_fail(reader, rules, symbol, "a rule rewrites one ASCII character");
        }
        if (!read_rule(reader, rules, symbol, (List *)target + symbol[0])) {
            return false;
        }
    }
    return true;
}

#define STYLE(member) offsetof(LSystem, style.member)

static const Field lsystem_fields[] = {
    {"axiom", FIELD_STRING, offsetof(LSystem, grammar.axiom), .required = true, .help = "The first word"},
    {"rules", FIELD_CUSTOM, offsetof(LSystem, grammar.rules), .read = read_rules,
     .json_schema = "{\"type\":\"object\"}", .help = "What each symbol becomes"},
    {"iterations", FIELD_INT, offsetof(LSystem, grammar.iterations), .range = BETWEEN(0, 64),
     .help = "Of rewriting (3)"},
    {"seed", FIELD_INT64, offsetof(LSystem, seed), .help = "For its choices and jitter (1)"},
    {"step", FIELD_FLOAT, STYLE(step), .range = BETWEEN(1e-5, 100), .help = "The length that F draws (1)"},
    {"angle_deg", FIELD_FLOAT, STYLE(angle_deg), .range = BETWEEN(-360, 360), .help = "Of each turn (25)"},
    {"jitter_deg", FIELD_FLOAT, STYLE(jitter_deg), .range = BETWEEN(0, 180),
     .help = "The most that a turn varies by (0)"},
    {"radius", FIELD_FLOAT, STYLE(radius), .range = BETWEEN(0, 100),
     .help = "Of the trunk; 0 draws lines (0)"},
    {"taper", FIELD_FLOAT, STYLE(taper), .range = BETWEEN(0.01, 1),
     .help = "What ! multiplies the radius by (0.7)"},
    {"shorten", FIELD_FLOAT, STYLE(shorten), .range = BETWEEN(0.01, 1),
     .help = "What \" multiplies the step by (0.8)"},
    {"droop", FIELD_FLOAT, STYLE(droop), .range = BETWEEN(-0.9, 0.9),
     .help = "Bends each step down, or up if negative (0)"},
    {"sides", FIELD_INT, STYLE(sides), .range = BETWEEN(3, 64), .help = "Of a branch (6)"},
    {"color", FIELD_COLOR, STYLE(color), .help = "Of branches"},
    {"leaf_size", FIELD_FLOAT, STYLE(leaf_size), .range = BETWEEN(1e-5, 100),
     .help = "The length of what L draws (0.3)"},
    {"leaf_color", FIELD_COLOR, STYLE(leaf_color), .help = "Of leaves"},
    {"solid_radius", FIELD_FLOAT, offsetof(LSystem, solid_radius), .range = AT_LEAST(0),
     .help = "Branches at least this thick collide, as capsules (a third of the radius)"},
    {0},
};

static const LSystem lsystem_defaults = {
    .grammar.iterations = 3,
    .style = {.step = 1,
              .angle_deg = 25,
              .taper = 0.7F,
              .shorten = 0.8F,
              .leaf_size = 0.3F,
              .sides = 6,
              .color = {0.42F, 0.3F, 0.2F, 1},
              .leaf_color = {0.33F, 0.58F, 0.22F, 1}},
    .seed = 1,
    .solid_radius = -1,
};

static const Schema lsystem_schema = {"lsystem", lsystem_fields, sizeof(LSystem),
                                      .defaults = &lsystem_defaults};

// Leaves the shape with no collider if no branch is thick enough.
static bool add_collider(Shape *shape, const Plant *plant, float solid_radius, Error *error) {
    ARRAY(ColliderChild) capsules = {0};
    for (size_t i = 0; i < plant->branches.count && capsules.count <= COLLIDER_MAX_PARTS; i++) {
        const Branch *branch = &plant->branches.items[i];
        if (branch->end_radius >= MAX(solid_radius, 1e-4F)) {
            Pose middle = {pose_apply(branch->start, vec3_make(0, 0, branch->length / 2)),
                           branch->start.rotation};
            ARRAY_PUSH(&capsules,
                       (ColliderChild){collider_capsule(branch->end_radius, branch->length), middle});
            shape->hash = hash_bytes(shape->hash, branch, sizeof *branch);
        }
    }
    bool has_parts = capsules.count > 0;
    shape->collider = has_parts ? collider_compound(capsules.items, capsules.count, error) : NULL;
    for (size_t i = 0; i < capsules.count; i++) {
        collider_release(capsules.items[i].collider);
    }
    ARRAY_FREE(&capsules);
    if (shape->collider) {
        shape->unit_mass = collider_mass(shape->collider);
    }
    return !has_parts || shape->collider ||
           error_prefix(error, "too many branches collide; raise \"solid_radius\"");
}

static bool grow(JsonReader *reader, const LSystem *lsystem, Shape *shape) {
    Random choices = random_stream((uint64_t)lsystem->seed, "rewriting");
    Random jitter = random_stream((uint64_t)lsystem->seed, "turtle");
    float solid_radius = lsystem->solid_radius < 0 ? lsystem->style.radius / 3 : lsystem->solid_radius;
    Buffer word = {0};
    Plant plant = {0};
    const WorldLimits *limits = scene_reader_limits(reader);
    if (grammar_rewrite(&lsystem->grammar, limits->lsystem_symbols, &choices, &word, reader->error) &&
        turtle_draw(buffer_text(&word), &lsystem->style, limits->triangles, &jitter, &plant, reader->error) &&
        add_collider(shape, &plant, solid_radius, reader->error)) {
        shape->file =
            plant_model(&plant, &lsystem->style, scene_reader_of(reader)->assets->library, reader->error);
        arena_defer(reader->arena, asset_release_any, shape->file);
    }
    buffer_free(&word);
    plant_free(&plant);
    return shape->file != NULL;
}

static bool finish_lsystem(JsonReader *reader, json_t *object, void *target) {
    Shape *shape = target;
    LSystem lsystem;
    if (!json_read_part(reader, &lsystem_schema, object, &lsystem)) {
        return false;
    }
    if (!grow(reader, &lsystem, shape)) {
        return json_blame(reader, object, NULL);
    }
    shape->type = SHAPE_MESH;
    shape->bounds = shape->file->model->bounds;
    return true;
}

const Schema lsystem_shape_schema = {.tag = "lsystem",
                                     .also = (const Schema *const[]){&lsystem_schema, NULL},
                                     .finish = finish_lsystem,
                                     .help = "A plant or a curve, grown by rewriting"};
