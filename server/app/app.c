#include "server/app/app.h"

#include "render_offscreen/frames/frame_service.h"
#include "sim/definitions/stage.h"

bool app_check_shaders(App *app, HostedWorld *world, const CommandBatch *batch, Error *error) {
    const Snapshot *snapshot = hosted_world_latest(world, NULL);
    const Stage *stage = batch_stage_after(batch, snapshot->stage, snapshot->scene->library, error);
    snapshot_release(snapshot);
    if (!stage) {
        return false;
    }
    bool compiles = frame_service_check_stage(app->frames, stage, error);
    stage_release(stage);
    return compiles;
}
