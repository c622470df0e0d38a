// Private to this folder: one body's animation.
#pragma once

#include "sim/features/animation/animation_data.h"
#include "sim/world/world_state.h"

// One clip in a blend. What the weights lack of 1 is the rest pose.
typedef struct Layer {
    char *clip;
    double time;
    float speed;
    float weight, goal; // the first reaches the second as the fade ends
    bool loops;
} Layer;

typedef enum Stance {
    STANCE_IDLE,
    STANCE_WALK,
    STANCE_RUN,
    STANCE_JUMP,
    STANCE_FALL,
    STANCE_COUNT
} Stance;

// Chooses clips by how the body moves.
typedef struct Gait {
    const char *clips[STANCE_COUNT]; // each may be NULL
    float walk_speed, run_speed;     // at which those clips play at their own pace
    float fade;
} Gait;

typedef struct Bone {
    char *name;
    uint32_t leader;
    Pose offset; // as in PinnedBone
} Bone;

// Owns its text.
typedef struct Animator {
    uint32_t body;
    ARRAY(Layer) layers;
    uint32_t fade_ticks; // that are left
    Gait gait;
    Stance stance;      // or STANCE_COUNT, if the gait has yet to choose
    bool is_overridden; // by `play`, so the gait waits
    ARRAY(Bone) bones;
} Animator;

// In order of body.
typedef ARRAY(Animator) Animators;

// Adds one if the body has none.
Animator *animator_of(Animators *animators, uint32_t body);
bool animator_has_gait(const Animator *animator);
bool animator_is_idle(const Animator *animator);
void animator_free(Animator *animator);

typedef struct Cue {
    const char *clip; // NULL for the rest pose
    float weight;     // the others share what is left, in their present proportions
    float speed, fade;
    bool loops;
    bool has_time; // otherwise a clip that is playing goes on, and another starts from 0
    float time;
} Cue;

void animator_play(Animator *animator, const Cue *cue, int rate);
void animator_set_gait(Animator *animator, const Gait *gait);
// A `leader` of 0 lets the bone go.
void animator_pin(Animator *animator, const char *bone, uint32_t leader, Pose offset);
// By one tick.
void animator_advance(Animator *animator, const World *world);

void animator_save(const Animator *animator, Buffer *out);
// Into a zeroed one. Bad bytes fail the cursor.
void animator_load(Animator *animator, Cursor *cursor);

// Publishes the scene keys that would start them as they are, with any fade at its end.
void animators_export(const Animators *animators, const World *world, Snapshot *snapshot);
