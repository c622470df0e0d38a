#include "replay/testing/test_spec.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/file.h"

#define TICK_RANGE BETWEEN(0, 1e15)

static const char *const kind_keys[] = {"that", "eventually", "always", "never"};

static void release_condition(const void *condition) {
    condition_free((Condition *)condition);
}

static bool finish_expectation(JsonReader *reader, json_t *object, void *target) {
    Expectation *expectation = target;
    int given = 0;
    for (int kind = 0; kind < EXPECTATION_KIND_COUNT; kind++) {
        if (expectation->texts[kind]) {
            expectation->kind = kind;
            given++;
        }
    }
    if (given != 1) {
        return json_fail(reader, object, NULL,
                         "give one of \"that\", \"eventually\", \"always\" and \"never\"");
    }
    bool is_moment = expectation->kind == EXPECT_THAT;
    bool has_at = json_has(object, "at");
    int ends = json_has(object, "to") + json_has(object, "by");
    bool has_span = ends > 0 || json_has(object, "from");
    bool ticks_fit = is_moment ? !has_span : !has_at && ends <= 1;
    if (!ticks_fit) {
        return json_fail(
            reader, object, NULL,
            "\"that\" goes with \"at\", and the others with \"from\" and one of \"to\" and \"by\"");
    }
    expectation->condition = condition_parse(expectation->texts[expectation->kind], reader->error);
    if (!expectation->condition) {
        return json_blame(reader, object, kind_keys[expectation->kind]);
    }
    arena_defer(reader->arena, release_condition, expectation->condition);
    return true;
}

#define IN_EXPECTATION(member) offsetof(Expectation, member)

static const Field expectation_fields[] = {
    {"that", FIELD_STRING, IN_EXPECTATION(texts[EXPECT_THAT]), .help = "A condition that holds at one tick"},
    {"eventually", FIELD_STRING, IN_EXPECTATION(texts[EXPECT_EVENTUALLY]),
     .help = "A condition that holds at some tick"},
    {"always", FIELD_STRING, IN_EXPECTATION(texts[EXPECT_ALWAYS]),
     .help = "A condition that holds at every tick"},
    {"never", FIELD_STRING, IN_EXPECTATION(texts[EXPECT_NEVER]), .help = "A condition that holds at no tick"},
    {"at", FIELD_INT64, IN_EXPECTATION(to), .range = TICK_RANGE, .help = "The tick of \"that\" (the last)"},
    {"from", FIELD_INT64, IN_EXPECTATION(from), .range = TICK_RANGE,
     .help = "The first tick that counts (0)"},
    {"to", FIELD_INT64, IN_EXPECTATION(to), .range = TICK_RANGE,
     .help = "The last tick that counts (the last)"},
    {"by", FIELD_INT64, IN_EXPECTATION(to), .range = TICK_RANGE, .help = "Another word for \"to\""},
    {"name", FIELD_STRING, IN_EXPECTATION(name), .help = "What reports call it"},
    {0},
};

static const Schema expectation_schema = {"expectation", expectation_fields, sizeof(Expectation),
                                          .defaults = &(Expectation){.to = -1}, .finish = finish_expectation};

static const Field refusal_fields[] = {
    {"op", FIELD_STRING, offsetof(ExpectedRefusal, op), .required = true,
     .help = "The command's op, or a pattern"},
    {"tick", FIELD_INT64, offsetof(ExpectedRefusal, tick), .range = TICK_RANGE,
     .help = "The command's tick (any)"},
    {0},
};

static const Schema refusal_schema = {"expected_refusal", refusal_fields, sizeof(ExpectedRefusal),
                                      .defaults = &(ExpectedRefusal){.tick = -1}};

static bool finish_tolerance(JsonReader *reader, json_t *object, void *target) {
    const ToleranceSpec *tolerance = target;
    if (tolerance->rotation >= 0 && tolerance->rotation_deg >= 0) {
        return json_fail(reader, object, "rotation_deg", "give \"rotation\" or \"rotation_deg\", not both");
    }
    return tolerance->position >= 0 || tolerance->rotation >= 0 || tolerance->rotation_deg >= 0 ||
           json_fail(reader, object, NULL, "a tolerance needs \"position\" or \"rotation\"");
}

static const Field tolerance_fields[] = {
    {"position", FIELD_FLOAT, offsetof(ToleranceSpec, position), .range = AT_LEAST(0), .help = "Metres"},
    {"rotation", FIELD_FLOAT, offsetof(ToleranceSpec, rotation), .range = AT_LEAST(0), .help = "Radians"},
    {"rotation_deg", FIELD_FLOAT, offsetof(ToleranceSpec, rotation_deg), .range = AT_LEAST(0),
     .help = "Degrees"},
    {"bodies", FIELD_STRINGS, offsetof(ToleranceSpec, bodies),
     .help = "Patterns of the names that count (all)"},
    {0},
};

static const Schema tolerance_schema = {
    "tolerance", tolerance_fields, sizeof(ToleranceSpec),
    .defaults = &(ToleranceSpec){.position = -1, .rotation = -1, .rotation_deg = -1},
    .finish = finish_tolerance};

static bool read_image(JsonReader *reader, json_t *object, GoldenImage *image) {
    if (!json_is_object(object)) {
        return json_fail(reader, object, NULL, "expected an object, not %s", json_type_name(object));
    }
    static const Field name_field = {"name", FIELD_STRING, .help = "Of the file"};
    static const Field tick_field = {"tick", FIELD_INT64, .range = TICK_RANGE, .help = "Which to draw"};
    *image = (GoldenImage){.tick = -1, .parameters = frame_parameters_default(reader->context)};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value) {
        bool is_read = false;
        if (text_equal(key, "name")) {
            is_read = json_read_field(reader, &name_field, object, (void *)&image->name);
        } else if (text_equal(key, "tick")) {
            is_read = json_read_field(reader, &tick_field, object, &image->tick);
        } else if (text_equal(key, "run") || text_equal(key, "ghost")) {
            json_fail(reader, object, key, "a test has only one run");
        } else {
            is_read = frame_parameters_set_json(&image->parameters, key, value, reader->error) ||
                      json_blame(reader, object, key);
        }
        if (!is_read) {
            return false;
        }
    }
    return true;
}

static bool read_images(JsonReader *reader, const Field *field, json_t *object, void *target) {
    json_t *array = json_object_get(object, field->key);
    if (!json_is_array(array)) {
        return json_fail(reader, object, field->key, "expected an array, not %s", json_type_name(array));
    }
    size_t count = json_array_size(array);
    GoldenImage *images = arena_allocate(reader->arena, count, sizeof *images);
    *(List *)target = (List){images, count};
    for (size_t i = 0; i < count; i++) {
        if (!read_image(reader, json_array_get(array, i), &images[i])) {
            return false;
        }
    }
    return true;
}

static const char *keep_text(JsonReader *reader, Buffer *text) {
    const char *kept = arena_copy_text(reader->arena, buffer_text(text));
    buffer_free(text);
    return kept;
}

static bool settle_expectation(JsonReader *reader, const json_t *object, int64_t ticks,
                               Expectation *expectation) {
    Buffer name = {0};
    const char *text = expectation->texts[expectation->kind];
    bool is_moment = expectation->kind == EXPECT_THAT;
    buffer_printf(&name, "%s%s%s", is_moment ? "" : kind_keys[expectation->kind], is_moment ? "" : " ", text);
    if (expectation->from > 0) {
        buffer_printf(&name, " from tick %" PRId64, expectation->from);
    }
    if (expectation->to >= 0) {
        const char *word = is_moment ? "at" : expectation->kind == EXPECT_EVENTUALLY ? "by" : "to";
        buffer_printf(&name, " %s tick %" PRId64, word, expectation->to);
    }
    const char *default_name = keep_text(reader, &name);
    expectation->name = expectation->name ? expectation->name : default_name;
    expectation->is_open_ended = expectation->to < 0;
    expectation->to = expectation->is_open_ended ? ticks : expectation->to;
    expectation->from = is_moment ? expectation->to : expectation->from;
    return (expectation->from <= expectation->to && expectation->to <= ticks) ||
           json_fail(reader, object, NULL, "its ticks must be in order, and within the test's %" PRId64,
                     ticks);
}

static bool settle_image(JsonReader *reader, const json_t *object, const TestSpec *spec, size_t index) {
    GoldenImage *images = spec->images.items, *image = &images[index];
    image->tick = image->tick < 0 ? spec->ticks : image->tick;
    if (image->tick > spec->ticks) {
        return json_fail(reader, object, "tick", "the test ends at tick %" PRId64, spec->ticks);
    }
    if (!image->name) {
        Buffer name = {0};
        const char *view = image->parameters.view;
        buffer_printf(&name, "%s-%" PRId64, view[0] ? view : "tick", image->tick);
        image->name = keep_text(reader, &name);
    }
    if (!image->name[0] || image->name[0] == '.' || strpbrk(image->name, "/\\")) {
        return json_fail(reader, object, NULL, "\"%s\" cannot name a file: give the image a plain \"name\"",
                         image->name);
    }
    for (size_t i = 0; i < index; i++) {
        if (text_equal(images[i].name, image->name)) {
            return json_fail(reader, object, NULL, "two images are called \"%s\": give one a \"name\"",
                             image->name);
        }
    }
    return true;
}

static bool finish_test(JsonReader *reader, json_t *object, void *target) {
    TestSpec *spec = target;
    if (spec->replay && spec->capture) {
        return json_fail(reader, object, "capture", "give \"replay\" or \"capture\", not both");
    }
    spec->has_tolerance = json_has(object, "tolerance");
    if (!json_object_get(object, "exact")) {
        spec->exact = !spec->has_tolerance && spec->expectations.count == 0;
    }
    Expectation *expectations = spec->expectations.items;
    for (size_t i = 0; i < spec->expectations.count; i++) {
        const json_t *item = json_array_get(json_object_get(object, "expect"), i);
        if (!settle_expectation(reader, item, spec->ticks, &expectations[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < spec->images.count; i++) {
        if (!settle_image(reader, json_array_get(json_object_get(object, "images"), i), spec, i)) {
            return false;
        }
    }
    return spec->exact || spec->has_tolerance ||
           spec->expectations.count + spec->images.count + spec->refusals.count > 0 ||
           json_fail(reader, object, "exact", "this test would check nothing");
}

static const Field test_fields[] = {
    {"ticks", FIELD_INT64, offsetof(TestSpec, ticks), .range = TICK_RANGE,
     .help = "How long to run (600, or a capture's length)"},
    {"exact", FIELD_BOOL, offsetof(TestSpec, exact),
     .help = "Every hash equals the baseline's (true unless there is a tolerance or an expectation)"},
    {"tolerance", FIELD_OBJECT, offsetof(TestSpec, tolerance), .schema = &tolerance_schema,
     .help = "How far bodies may be from where the baseline has them"},
    {"expect", FIELD_LIST, offsetof(TestSpec, expectations), .schema = &expectation_schema,
     .help = "Conditions, in the rule language"},
    {"explain", FIELD_BOOL, offsetof(TestSpec, explains),
     .help = "Keep a baseline, if only to find the cause when an expectation fails"},
    {"refused", FIELD_LIST, offsetof(TestSpec, refusals), .schema = &refusal_schema,
     .help = "Commands that must be refused; any other refusal fails the test"},
    {"images", FIELD_CUSTOM, offsetof(TestSpec, images), .read = read_images,
     .json_schema = "{\"type\":\"array\",\"items\":{\"type\":\"object\"}}",
     .help = "Golden images: each has a tick, a name and frame parameters, all optional"},
    {"poses", FIELD_INT, offsetof(TestSpec, pose_every), .range = AT_LEAST(0),
     .help = "Ticks between the baseline's poses, or 0 for none (10)"},
    {"replay", FIELD_STRING, offsetof(TestSpec, replay),
     .help = "A recording whose first run's commands are applied to this scene"},
    {"capture", FIELD_STRING, offsetof(TestSpec, capture),
     .help = "A capture of another engine's run, which is judged in place of this scene"},
    {0},
};

const Schema test_schema = {"test", test_fields, sizeof(TestSpec),
                            .defaults = &(TestSpec){.ticks = 600, .pose_every = 10}, .finish = finish_test};

static bool read_object(TestSpec *spec, const Schema *schema, const Limits *limits,
                        const JsonDocument *document, json_t *object, Error *error) {
    Arena arena = {0};
    JsonReader reader = {.arena = &arena, .error = error, .context = (void *)limits};
    if (document) {
        ARRAY_PUSH(&reader.documents, document);
    }
    bool is_read = json_read(&reader, schema, object, spec);
    spec->arena = arena;
    ARRAY_FREE(&reader.documents);
    return is_read;
}

// A scene keeps its JSON but not its text, so the place of a fault takes another look at the file.
static void locate_fault(const char *path, const Schema *schema, const Limits *limits, Error *error) {
    Buffer text = {0};
    JsonDocument document = {0};
    TestSpec again = {0};
    Error located = {0};
    if (path && file_read(path, (size_t)limits->file_bytes, &text, NULL) &&
        json_document_parse(&document, path, text.data, text.size, NULL)) {
        json_t *test = json_object_get(document.root, "test");
        if (test && !read_object(&again, schema, limits, &document, test, &located)) {
            *error = located;
        }
        json_document_free(&document);
    }
    if (located.kind == ERROR_NONE) {
        error_prefix(error, "the scene's \"test\"");
    }
    test_spec_free(&again);
    buffer_free(&text);
}

static bool read_spec(TestSpec *spec, const Schema *schema, const Scene *scene, const char *path,
                      Error *error) {
    *spec = (TestSpec){0};
    json_t *object = scene_test_json(scene);
    if (!object || read_object(spec, schema, scene->limits, NULL, object, error)) {
        return true;
    }
    locate_fault(path, schema, scene->limits, error);
    return false;
}

bool test_spec_read(TestSpec *spec, const Scene *scene, const char *path, Error *error) {
    return read_spec(spec, &test_schema, scene, path, error);
}

bool test_spec_read_for(TestSpec *spec, const RunSource *source, const char *path, Error *error) {
    TestSpec defaults = *(const TestSpec *)test_schema.defaults;
    defaults.ticks = source->run.captured ? source->run.last_tick : defaults.ticks;
    Schema schema = test_schema;
    schema.defaults = &defaults;
    return read_spec(spec, &schema, source->scene, path, error);
}

void test_spec_free(TestSpec *spec) {
    arena_free(&spec->arena);
}

Tolerance test_spec_tolerance(const TestSpec *spec) {
    const ToleranceSpec *given = &spec->tolerance;
    if (!spec->has_tolerance) {
        return (Tolerance){.position = -1, .rotation = -1};
    }
    return (Tolerance){
        .position = given->position,
        .rotation = given->rotation_deg >= 0 ? given->rotation_deg * M_PI / 180 : given->rotation,
        .bodies = {given->bodies.items, given->bodies.count},
    };
}

void test_spec_move_end(TestSpec *spec, int64_t ticks) {
    Expectation *expectations = spec->expectations.items;
    for (size_t i = 0; i < spec->expectations.count; i++) {
        if (expectations[i].is_open_ended) {
            expectations[i].to = ticks;
            expectations[i].from = expectations[i].kind == EXPECT_THAT ? ticks : expectations[i].from;
        }
    }
}
