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

bool plan_restage(Plan *plan, const Command *command, Error *error) {
    const Stage *stage = command->type->restage(command, plan->stage, plan->scene->library, error);
    if (stage) {
        arena_defer(&plan->arena, stage_release_any, stage);
        plan->stage = stage;
    }
    return stage != NULL;
}

void world_replace_stage(World *world, const Stage *stage) {
    stage_retain(stage);
    stage_release(world->stage);
    world->stage = stage;
}
