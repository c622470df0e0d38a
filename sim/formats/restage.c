#include "sim/formats/restage.h"

#include "sim/definitions/stage.h"
#include "sim/formats/stage_json.h"

const Stage *stage_from_source(json_t *source, AssetLibrary *library, Error *error) {
    Arena arena = {0};
    PinnedReader reader;
    const Stage *stage = stage_read(pinned_reader_start(&reader, library, &arena, error), source);
    pinned_reader_finish(&reader);
    arena_free(&arena);
    json_decref(source);
    return stage;
}

const Stage *stage_from_change(const Stage *stage, json_t *source, AssetLibrary *library, Error *error) {
    if (json_equal(source, source_json(stage->source))) {
        json_decref(source);
        return stage_retain(stage);
    }
    return stage_from_source(source, library, error);
}

struct StageDraft {
    json_t *source;
    const Stage *built;
};

typedef struct LookCheck {
    const Stage *stage;
    Error *error;
} LookCheck;

static bool check_look(const Body *body, void *context) {
    const LookCheck *check = context;
    return stage_check_look(check->stage, body->look, check->error) ||
           error_prefix(check->error, "the body \"%s\"", body->name);
}

static bool build_draft(Plan *plan, Error *error) {
    StageDraft *draft = plan->stage_draft;
    draft->built = stage_from_change(plan->stage, json_incref(draft->source), plan->scene->library, error);
    if (!draft->built) {
        return false;
    }
    arena_defer(&plan->arena, stage_release_any, draft->built);
    return plan_each_body(plan, check_look, &(LookCheck){draft->built, error});
}

const StageDraft *plan_restage(Plan *plan, const Command *command, Error *error) {
    StageDraft *draft = plan->stage_draft;
    if (!draft) {
        draft = plan->stage_draft = arena_allocate(&plan->arena, 1, sizeof *draft);
        draft->source = json_adopt(&plan->arena, json_deep_copy(source_json(plan->stage->source)));
        plan->build_stage = build_draft;
    }
    return command->type->restage(command, draft->source, plan->scene->library, error) ? draft : NULL;
}

void world_replace_stage(World *world, const StageDraft *draft) {
    stage_retain(draft->built);
    stage_release(world->stage);
    world->stage = draft->built;
}
