#include "library/episode.h"

#include "base/trace.h"
#include "library/call.h"
#include "library/random_values.h"
#include "library/scene_source.h"
#include "replay/history_read.h"
#include "sim/world/commands.h"
#include "sim/world/robot_commands.h"

// A world, and the history that records it, if any does.
typedef struct Take {
    World *world;
    History *history;
    int run;
} Take;

static bool apply_batch(Take take, const CommandBatch *batch, Error *error) {
    bool is_applied = batch_apply(take.world, batch, error);
    if (is_applied && take.history) {
        history_add_batch(take.history, take.run, batch);
    }
    return is_applied;
}

// Only a recording needs the commands as JSON, which costs more than applying them.
static bool apply_typed(Take take, const Command *const *commands, size_t count, Error *error) {
    if (!take.history) {
        return world_apply(take.world, commands, count, error);
    }
    const CommandBatch *batch = batch_of_commands(take.world, commands, count, error);
    bool is_applied = batch && apply_batch(take, batch, error);
    batch_release(batch);
    return is_applied;
}

static bool apply_controls(Take take, const float *values, size_t count, Error *error) {
    ControlCommand control = {{&control_type}, {(float *)values, count}};
    return apply_typed(take, (const Command *[]){&control.command}, 1, error);
}

static SetJointCommand nudge_joint(const JointState *state, const EpisodeSetup *setup, Random *random) {
    const Joint *joint = state->joint;
    float position = state->position + setup->joint_position_noise * random_between(random, -1, 1);
    float velocity = state->velocity + setup->joint_velocity_noise * random_between(random, -1, 1);
    if (joint->has_limits && setup->joint_position_noise > 0) {
        position = CLAMP(position, joint->limits[0], joint->limits[1]);
    }
    return (SetJointCommand){{&set_joint_type}, {.id = joint->id}, true, true, position, velocity};
}

static bool add_joint_noise(Take take, const EpisodeSetup *setup, uint64_t seed, Error *error) {
    if (setup->joint_position_noise == 0 && setup->joint_velocity_noise == 0) {
        return true;
    }
    Random random = random_stream(seed, "joint noise");
    size_t joint_count, count = 0;
    const JointState *joints = world_joints(take.world, &joint_count);
    SetJointCommand *nudges = NEW_ARRAY(SetJointCommand, joint_count);
    const Command **commands = NEW_ARRAY(const Command *, joint_count);
    for (size_t i = 0; i < joint_count; i++) {
        if (joints[i].joint->robot && joint_can_move(joints[i].joint)) {
            nudges[count] = nudge_joint(&joints[i], setup, &random);
            commands[count] = &nudges[count].command;
            count++;
        }
    }
    bool is_applied = count == 0 || apply_typed(take, commands, count, error);
    free(commands);
    free(nudges);
    return is_applied;
}

static bool apply_start(Take take, const Episode *episode, const EpisodeSetup *setup, Error *error) {
    return (!episode->drawn || apply_batch(take, episode->drawn, error) ||
            error_prefix(error, "reset_commands")) &&
           add_joint_noise(take, setup, episode->seed, error);
}

static bool draw_start(Episode *episode, const EpisodeSetup *setup, Error *error) {
    Random random = random_stream(episode->seed, "reset");
    // A scene's seed must be exact in JSON.
    int64_t scene_seed = (int64_t)(random_u64(&random) >> 12);
    episode->scene =
        setup->reseeds_scene ? scene_with_seed(setup->scene, scene_seed, error) : scene_retain(setup->scene);
    if (!episode->scene || !setup->reset_commands) {
        return episode->scene != NULL;
    }
    json_t *tree = random_values_draw(setup->reset_commands, &random, error);
    episode->drawn =
        tree ? command_batch_from_tree(NULL, tree, setup->folder, episode->scene->library, error) : NULL;
    json_decref(tree);
    return episode->drawn || error_prefix(error, "reset_commands");
}

static World *create_world(const Scene *scene, const World *earlier, Error *error) {
    return earlier && world_scene(earlier) == scene ? world_try_create_again(earlier, error)
                                                    : world_try_create(scene, NULL, error);
}

World *episode_begin(Episode *episode, const EpisodeSetup *setup, uint64_t seed, const World *earlier,
                     Error *error) {
    *episode = (Episode){.seed = seed};
    World *world = draw_start(episode, setup, error) ? create_world(episode->scene, earlier, error) : NULL;
    if (!world || !apply_start((Take){world}, episode, setup, error)) {
        world_destroy(world);
        episode_free(episode);
        return NULL;
    }
    episode->hash = world_hash(world);
    return world;
}

void episode_free(Episode *episode) {
    for (size_t i = 0; i < episode->entries.count; i++) {
        batch_release(episode->entries.items[i].batch);
    }
    ARRAY_FREE(&episode->entries);
    ARRAY_FREE(&episode->controls);
    batch_release(episode->drawn);
    scene_release(episode->scene);
    *episode = (Episode){0};
}

// Returns false.
static bool note_failure(Episode *episode, const World *world) {
    episode->has_halted = world_halt_reason(world) != NULL;
    episode->ran_out_of_memory = world_is_abandoned(world);
    return false;
}

bool episode_apply(Episode *episode, World *world, const CommandBatch *batch, Error *error) {
    if (!batch_apply(world, batch, error)) {
        return note_failure(episode, world);
    }
    if (batch->commands.count > 0) {
        ARRAY_PUSH(&episode->entries, (EpisodeEntry){episode->tick, batch_retain(batch)});
    }
    return true;
}

bool episode_control(Episode *episode, World *world, const float *values, size_t count, Error *error) {
    if (!apply_controls((Take){world}, values, count, error)) {
        return note_failure(episode, world);
    }
    ARRAY_PUSH(&episode->entries, (EpisodeEntry){episode->tick, .control_count = count});
    ARRAY_RESERVE(&episode->controls, episode->controls.count + count);
    memcpy(episode->controls.items + episode->controls.count, values, count * sizeof *values);
    episode->controls.count += count;
    return true;
}

bool episode_step(Episode *episode, World *world, int64_t ticks, Error *error) {
    bool has_stepped = true;
    trace_mute(true);
    for (int64_t taken = 0; taken < ticks && !episode->has_halted; taken++) {
        has_stepped = world_step(world, error) || note_failure(episode, world);
        if (has_stepped) {
            episode->tick = world_tick(world);
            episode->hash = world_hash(world);
        }
    }
    trace_mute(false);
    return has_stepped || !episode->ran_out_of_memory;
}

static bool record_until(Take take, int64_t tick, Error *error) {
    while (world_tick(take.world) < tick) {
        if (!call_may_go_on(error) || !history_is_sound(take.history, error) ||
            !world_step(take.world, error)) {
            return false;
        }
        history_add_tick(take.history, take.run, take.world);
    }
    return true;
}

static bool record_entries(Take take, const Episode *episode, Error *error) {
    size_t controls_used = 0;
    for (size_t i = 0; i < episode->entries.count; i++) {
        const EpisodeEntry *entry = &episode->entries.items[i];
        bool is_applied = record_until(take, entry->tick, error) &&
                          (entry->batch ? apply_batch(take, entry->batch, error)
                                        : apply_controls(take, episode->controls.items + controls_used,
                                                         entry->control_count, error));
        if (!is_applied) {
            return false;
        }
        controls_used += entry->control_count;
    }
    return record_until(take, episode->tick, error);
}

static bool check_ending(World *world, const Episode *episode, Error *error) {
    bool must_halt = episode->has_halted && !episode->ran_out_of_memory;
    return (world_hash(world) == episode->hash && (!must_halt || !world_step(world, NULL))) ||
           error_set(error, ERROR_SYSTEM, "simulated again, the episode does not end as it did");
}

bool episode_save(const Episode *episode, const EpisodeSetup *setup, const char *path, Error *error) {
    HistoryOptions options = {.library = episode->scene->library, .budget_bytes = HISTORY_NO_BUDGET};
    World *world = world_try_create(episode->scene, NULL, error);
    History *history = world ? history_create(&options, error) : NULL;
    if (!history) {
        world_destroy(world);
        return false;
    }
    Take take = {world, history, history_begin_run(history, "main", world, 0)};
    bool is_repeated = apply_start(take, episode, setup, error) && record_entries(take, episode, error) &&
                       check_ending(world, episode, error);
    history_finish_run(history, take.run, world_halt_reason(world));
    bool is_saved = is_repeated && history_copy(history, path, error);
    history_close(history, NULL);
    world_destroy(world);
    return is_saved;
}
