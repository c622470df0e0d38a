// A world's life between two resets, kept as no more than what repeats it: a seed and the commands.
#pragma once

#include "sim/formats/command_batch.h"

// What all of a batch's episodes start from. It is constant, so threads share it.
typedef struct EpisodeSetup {
    const Scene *scene;
    const char *folder;
    bool reseeds_scene;
    json_t *reset_commands; // with random values (random_values.h); or NULL
    float joint_position_noise, joint_velocity_noise;
} EpisodeSetup;

typedef struct EpisodeEntry {
    int64_t tick;
    const CommandBatch *batch; // or NULL, for the next `control_count` of the episode's controls
    size_t control_count;
} EpisodeEntry;

// Zeroed, it is none.
typedef struct Episode {
    const Scene *scene;
    uint64_t seed;
    const CommandBatch *drawn; // the reset's commands, or NULL
    ARRAY(EpisodeEntry) entries;
    ARRAY(float) controls;

    // Where it has come to.
    int64_t tick;
    Hash hash;
    bool has_halted;
    bool ran_out_of_memory; // which is a halt that a replay need not meet
} Episode;

// Gives the world at the episode's start. On failure the episode is left zeroed. `earlier` is the world of
// the episode before, or NULL.
World *episode_begin(Episode *episode, const EpisodeSetup *setup, uint64_t seed, const World *earlier,
                     Error *error);
void episode_free(Episode *episode);

// These change the world and keep what they did.
bool episode_apply(Episode *episode, World *world, const CommandBatch *batch, Error *error);
bool episode_control(Episode *episode, World *world, const float *values, size_t count, Error *error);
// Stops early if the world halts, which is a failure only if memory ran out.
bool episode_step(Episode *episode, World *world, int64_t ticks, Error *error);

// Simulates it again into a recording, which replaces any file at `path`.
bool episode_save(const Episode *episode, const EpisodeSetup *setup, const char *path, Error *error);
