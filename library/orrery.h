/* Orrery inside your own program.
 *
 *     cc game.c $(pkg-config --cflags --libs orrery)
 *
 *     OrreryError error;
 *     OrreryWorld *world = orrery_world_open("scene.json", NULL, &error);
 *     if (!world || !orrery_world_step(world, 60, &error)) {
 *         fprintf(stderr, "%s\n", error.message);
 *     }
 *     orrery_world_close(world);
 *
 * This is the core of the `orrery` program: the same scene and commands give the same hashes here, there and
 * over HTTP. Units are SI, Z is up, and rotations are quaternions as x, y, z, w. Text is UTF-8.
 *
 * ERRORS. A function that can fail returns false or NULL, fills in `error` unless that is NULL, and changes
 * nothing. The message is the one that the program would give. A NULL where something is needed is an error.
 *
 * OPTIONS. NULL means the defaults, and so does a member that is zero. Set `size` first, so that later
 * releases can add members:
 *
 *     OrreryWorldOptions options = {.size = sizeof options, .record = "run.orrery"};
 *
 * THREADS. Any thread may call any function, and calls on one world take turns. An OrreryState is for one
 * thread at a time, and nothing may be in use while it is closed.
 *
 * A GOOD GUEST. The library exports only `orrery_*`. It installs no signal handler, prints nothing and sets
 * nothing for the whole process; its own threads block signals. Each call runs under the "C" locale and the
 * default floating-point mode, your callbacks too, and puts yours back. Mesh files are parsed in a child
 * process, by the `orrery` program of the same version: the one installed with the library, or else the one
 * on the PATH.
 *
 * AFTER fork(). A child may open worlds of its own, and go on with those that it inherits, which do not
 * affect the parent's. Each starts a family of its own with the default options, so it loses its recording,
 * its inspector and, unless it is at tick 0, its history.
 */
#ifndef ORRERY_H
#define ORRERY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define ORRERY_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define ORRERY_PRINTF(format_index)
#endif

/* ---- The library ---- */

typedef enum OrreryErrorCode {
    ORRERY_OK,
    ORRERY_INVALID,     /* bad input */
    ORRERY_FORBIDDEN,   /* not allowed */
    ORRERY_NOT_FOUND,   /* no such thing, or a tick that is not reached */
    ORRERY_CONFLICT,    /* not in this state, as when the world has halted */
    ORRERY_LIMIT,       /* past a limit, which the message names */
    ORRERY_BUSY,        /* try again shortly */
    ORRERY_UNAVAILABLE, /* something is not installed */
    ORRERY_CANCELLED,   /* one of your callbacks said to stop */
    ORRERY_SYSTEM,      /* the disk, the operating system or a library failed */
    ORRERY_MEMORY       /* memory ran out */
} OrreryErrorCode;

typedef struct OrreryError {
    OrreryErrorCode code;
    char message[2048];
} OrreryError;

/* Such as "0.3.0". */
const char *orrery_version(void);
/* The engine's fingerprint. Engines that have the same one give the same bits. */
const char *orrery_engine(void);

/* For memory that a function says is yours. Accepts NULL. */
void orrery_free(void *memory);

/* While the calling thread is in a long call, such as a step of many ticks, `keep_going` is called on it
 * about fifty times a second. If it returns false, the call ends with ORRERY_CANCELLED; ticks that were taken
 * stay. The setting is the thread's own, and NULL takes it away. */
void orrery_set_interrupt_check(bool (*keep_going)(void *context), void *context);

/* ---- Worlds ---- */

typedef struct OrreryWorld OrreryWorld;

/* In place of a tick: the world as it is now, with the commands that have changed it since its tick. */
#define ORRERY_NOW UINT64_MAX

typedef struct OrreryLimit {
    const char *name; /* a flag of the program without its dashes, such as "max-bodies" */
    int64_t value;
} OrreryLimit;

/* A world, its forks and those opened `beside` them are a family. They share one history, in which each is a
 * run, and one inspector. The members from `record` on are the family's, and must be zero with `beside`. */
typedef struct OrreryWorldOptions {
    size_t size;
    const char *name;    /* in the inspector and the recording: "main" for the first, and else made up */
    const char *folder;  /* where commands, and a scene given as text, find files: by default the scene
                            file's folder, or else the working one */
    OrreryWorld *beside; /* join this world's family */
    const int64_t *seed; /* in place of the scene's own */
    uint32_t run;        /* which run of a recording to open (1) */

    const char *record;        /* the recording to write. Without it the history is in a temporary file */
    bool overwrite;            /* replace `record` if it exists */
    bool no_history;           /* keep none. Steps are quicker, but only the present can be read or forked */
    uint32_t threads;          /* that share a step (1). They never change a result */
    const OrreryLimit *limits; /* ends with a NULL name */
    uint64_t history_bytes;    /* past this it is thinned: 2 GiB for a temporary file, and else no limit */
} OrreryWorldOptions;

/* Opens what `orrery serve` does, at tick 0: a scene, an MJCF or URDF file, or a model. A recording opens at
 * its last tick, and can be read, drawn and forked but not changed. */
OrreryWorld *orrery_world_open(const char *path, const OrreryWorldOptions *options, OrreryError *error);
/* The same from a scene's JSON. "{}" is an empty world, to build with commands. */
OrreryWorld *orrery_world_from_json(const char *scene, const OrreryWorldOptions *options, OrreryError *error);
/* A new world in the same family, which goes on exactly from any tick that was reached, or from ORRERY_NOW.
 * It has none of the first one's tasks, and may outlive it. */
OrreryWorld *orrery_world_fork(OrreryWorld *world, uint64_t tick, OrreryError *error);
/* A handle for a world of the family that has none, since a request or the inspector made it. */
OrreryWorld *orrery_world_adopt(OrreryWorld *world, const char *name, OrreryError *error);
/* Ends its run and writes that to the recording, which is closed with the last of the family. To learn
 * whether all was written, call orrery_world_flush first. Not for a task or a page to call. Accepts NULL. */
void orrery_world_close(OrreryWorld *world);

/* These last as long as the world. The warnings are those of opening it, each ended by a newline. */
const char *orrery_world_name(const OrreryWorld *world);
const char *orrery_world_warnings(const OrreryWorld *world);

uint64_t orrery_world_tick(const OrreryWorld *world);
/* Of the state at its tick, before any later commands. "%016llx" prints it as documents do. */
uint64_t orrery_world_hash(const OrreryWorld *world);
/* Grows with every change, whoever makes it. While it stays the same, a state of ORRERY_NOW is still current.
 */
uint64_t orrery_world_version(const OrreryWorld *world);

/* ---- Time ---- */

/* Takes that many steps on the calling thread, having paused the world if it was running. If a body reaches
 * NaN or infinity the world halts: it keeps its last good tick, and refuses steps and commands until a reset.
 */
bool orrery_world_step(OrreryWorld *world, uint32_t ticks, OrreryError *error);
/* Lets the world run by the clock, on a thread of its own. `speed` is simulated seconds a second, and 0 is as
 * fast as it can. The inspector's buttons do the same. */
bool orrery_world_resume(OrreryWorld *world, float speed, OrreryError *error);
bool orrery_world_pause(OrreryWorld *world, OrreryError *error);
/* Goes back to a tick, paused, as a new run. The history keeps the old one, and the world keeps its tasks. */
bool orrery_world_reset(OrreryWorld *world, uint64_t tick, OrreryError *error);

/* Returns once all so far is on disk. */
bool orrery_world_flush(OrreryWorld *world, OrreryError *error);
/* Writes the family's history so far as a recording, over any file at `path`. */
bool orrery_world_save(OrreryWorld *world, const char *path, OrreryError *error);

/* ---- Commands ----
 *
 * Commands are the only way to change a world. Each call applies at once and wholly or not at all, and is
 * recorded. Bodies and joints go by name, and vectors are in the world's frame. */

/* Any command, as a JSON object, or an array of them. `orrery describe` lists them with their keys. */
bool orrery_world_apply(OrreryWorld *world, const char *commands, OrreryError *error);
/* The same, with printf's numbers, and with each %s as a JSON string, quoted and escaped. "%.9g" keeps every
 * bit of a float.
 *
 *     orrery_world_applyf(world, &error, "{\"op\": \"remove\", \"body\": %s}", name);
 */
bool orrery_world_applyf(OrreryWorld *world, OrreryError *error, const char *format, ...) ORRERY_PRINTF(3);

/* The commands that a program gives at every tick, as types. */

/* At `point`, or at the centre of mass if that is NULL. */
bool orrery_world_impulse(OrreryWorld *world, const char *body, const float impulse[3], const float point[3],
                          OrreryError *error);
/* Held for that many ticks. Either vector may be NULL. */
bool orrery_world_force(OrreryWorld *world, const char *body, const float force[3], const float torque[3],
                        uint32_t ticks, OrreryError *error);
/* In these two, NULL leaves that part as it is. */
bool orrery_world_set_pose(OrreryWorld *world, const char *body, const float position[3],
                           const float rotation[4], OrreryError *error);
bool orrery_world_set_velocity(OrreryWorld *world, const char *body, const float velocity[3],
                               const float angular_velocity[3], OrreryError *error);

/* One value for each actuator, in their order. They hold until they are replaced. */
bool orrery_world_control(OrreryWorld *world, const float *values, size_t count, OrreryError *error);

typedef enum OrreryMotorMode {
    ORRERY_MOTOR_OFF,
    ORRERY_MOTOR_POSITION,
    ORRERY_MOTOR_VELOCITY,
    ORRERY_MOTOR_EFFORT
} OrreryMotorMode;

/* An ideal servo, which holds until the next. `max_force` may be INFINITY. */
bool orrery_world_motor(OrreryWorld *world, const char *joint, OrreryMotorMode mode, float target,
                        float max_force, OrreryError *error);
/* A variable of the rules. It is part of the state; to only look at a number, see orrery_world_watch. */
bool orrery_world_set_variable(OrreryWorld *world, const char *name, double value, OrreryError *error);

/* ---- State ----
 *
 *     OrreryState *state = orrery_world_state(world, ORRERY_NOW, &error);
 *     const float *positions = orrery_state_values(state, ORRERY_BODY_POSITIONS, NULL);
 *     const OrreryItem *crate = orrery_state_find(state, ORRERY_BODIES, "crate");
 *     float height = positions[3 * crate->index + 2];
 *     orrery_state_free(state);
 */

/* A world at one moment. It never changes, and may outlive the world. What its functions point to lasts as
 * long as it does. They take a NULL state as an empty one. */
typedef struct OrreryState OrreryState;

/* Now, or at any tick that was reached. */
OrreryState *orrery_world_state(OrreryWorld *world, uint64_t tick, OrreryError *error);
void orrery_state_free(OrreryState *state);

uint64_t orrery_state_tick(const OrreryState *state);
/* In simulated seconds. */
double orrery_state_time(const OrreryState *state);
/* Ticks a second. */
double orrery_state_rate(const OrreryState *state);
/* False if commands had changed the world since its tick, so that it has none. */
bool orrery_state_hash(const OrreryState *state, uint64_t *hash);
/* NaN if there is none. */
double orrery_state_variable(const OrreryState *state, const char *name);

/* Each kind is in the order of its making. */
typedef enum OrreryKind {
    ORRERY_BODIES,
    ORRERY_JOINTS,
    ORRERY_ACTUATORS,
    ORRERY_SENSORS
} OrreryKind;

/* Later releases may add members. */
typedef struct OrreryItem {
    const char *name;
    uint32_t index;  /* among its kind */
    uint32_t id;     /* of a body or a joint: it is never used again, and is what the "ids" image shows */
    float low, high; /* a joint's limits, or an actuator's range; infinite where there is none */
    uint32_t offset, width; /* where a sensor's floats lie in ORRERY_SENSOR_VALUES, and how many they are */
} OrreryItem;

size_t orrery_state_count(OrreryState *state, OrreryKind kind);
/* These give NULL if there is none. */
const OrreryItem *orrery_state_item(OrreryState *state, OrreryKind kind, size_t index);
const OrreryItem *orrery_state_find(OrreryState *state, OrreryKind kind, const char *name);
const OrreryItem *orrery_state_body(OrreryState *state, uint32_t id);

/* The comments say how many floats each item has. */
typedef enum OrreryQuantity {
    ORRERY_BODY_POSITIONS,          /* 3, of its own frame */
    ORRERY_BODY_ROTATIONS,          /* 4 */
    ORRERY_BODY_VELOCITIES,         /* 3, of its centre of mass */
    ORRERY_BODY_ANGULAR_VELOCITIES, /* 3 */
    ORRERY_JOINT_POSITIONS,         /* 1 */
    ORRERY_JOINT_VELOCITIES,        /* 1 */
    ORRERY_JOINT_EFFORTS,           /* 1, of its motor over the last tick */
    ORRERY_CONTROLS,                /* 1 for each actuator, as it was set */
    ORRERY_ACTUATOR_FORCES,         /* 1, over the last tick and before its gear */
    ORRERY_SENSOR_VALUES            /* each sensor's `width` */
} OrreryQuantity;

/* The floats of every item, one item after another. `count`, which may be NULL, receives how many floats. */
const float *orrery_state_values(OrreryState *state, OrreryQuantity quantity, size_t *count);

/* ---- Queries ----
 *
 * These ask about the world as it is now, and change nothing. For another tick, a recording, or every hit
 * along a ray, make the request of the same name with orrery_world_request. Bodies come back as ids. */

/* NULL accepts every body but trigger volumes. A list ends with NULL, and may hold names of bodies and
 * robots, patterns such as "wheel*", and "#tags". */
typedef struct OrreryFilter {
    size_t size;
    const char *const *ignore;
    const char *const *only;
    uint32_t groups; /* bit n accepts the bodies of collision group n (all) */
    bool sensors;    /* accept trigger volumes too */
} OrreryFilter;

typedef struct OrreryHit {
    uint32_t id;     /* 0 if nothing was hit */
    float point[3];  /* on that body */
    float normal[3]; /* out of it */
    float fraction;  /* of the way; 1 if nothing was hit */
} OrreryHit;

/* The nearest hit of each of `count` rays. `from` and `to` have three floats for each. */
bool orrery_world_raycast(OrreryWorld *world, const float *from, const float *to, size_t count,
                          const OrreryFilter *filter, OrreryHit *hits, OrreryError *error);

/* A shape made of convex solids, as JSON; or else a body's own, which then does not find itself. */
typedef struct OrrerySolid {
    size_t size;
    const char *shape, *body;
    const float *position, *rotation; /* NULL means the body's, or none */
} OrrerySolid;

/* What the solid would first meet if it moved to `to`. */
bool orrery_world_shapecast(OrreryWorld *world, const OrrerySolid *solid, const float to[3],
                            const OrreryFilter *filter, OrreryHit *hit, OrreryError *error);
/* The bodies that it touches or overlaps, in order, and then a 0. They are yours, for orrery_free. */
uint32_t *orrery_world_overlap(OrreryWorld *world, const OrrerySolid *solid, const OrreryFilter *filter,
                               OrreryError *error);

typedef struct OrreryClosest {
    uint32_t id;                             /* 0 if nothing is in range */
    float distance;                          /* negative when they overlap */
    float point_a[3], point_b[3], normal[3]; /* on the solid, on the body, and from the one to the other */
} OrreryClosest;

/* Between the solid and the body named `other`; or, if that is NULL, the nearest that the filter accepts.
 * `max_distance` may be INFINITY. */
bool orrery_world_closest(OrreryWorld *world, const OrrerySolid *solid, const char *other, float max_distance,
                          const OrreryFilter *filter, OrreryClosest *closest, OrreryError *error);

typedef struct OrreryEvent {
    const char *type;                          /* as in documents, such as "touch" */
    const char *a, *b, *detail;                /* the last two may be NULL */
    float point[3], normal[3], speed, impulse; /* the blow of a touch, and otherwise zeros */
} OrreryEvent;

/* The events of the last step, and then one whose type is NULL. They are yours, for one orrery_free. */
OrreryEvent *orrery_world_events(OrreryWorld *world, OrreryError *error);

/* ---- Pictures ---- */

typedef struct OrreryImage {
    uint32_t width, height;
    uint32_t components; /* of each pixel */
    void *pixels;        /* the top row first. They are yours, for orrery_free */
} OrreryImage;

/* Draws the world, with no display or GPU. `parameters` are those of a frame over HTTP, as in a URL:
 * "width=320&height=240&eye=4,-4,3&tick=30". They may be NULL.
 *
 *     channel    each pixel
 *     "color"    3 uint8_t of sRGB, and alpha too with "background=transparent"
 *     "depth"    1 float: metres along the optical axis, and infinity where nothing is
 *     "ids"      1 uint32_t: a body's id, or 0
 *     "normals"  3 float, in the camera's frame
 */
bool orrery_world_render(OrreryWorld *world, const char *channel, const char *parameters, OrreryImage *image,
                         OrreryError *error);

/* ---- Everything else ---- */

/* Makes any request of the HTTP API but a stream, with no server or socket. `target` is a path with its
 * query: under this world, as "contacts?tick=30", "kinematics/inverse" or "" for its status; or from the top,
 * as "/api/runs". `body` is JSON, or NULL. A reply with an error's status fails the call. Any other is yours,
 * for orrery_free, and a NUL follows it. `size` may be NULL. */
char *orrery_world_request(OrreryWorld *world, const char *method, const char *target, const char *body,
                           size_t *size, OrreryError *error);

/* ---- The inspector ---- */

typedef struct OrreryServeOptions {
    size_t size;
    uint32_t port;                    /* 0 picks a free one */
    const char *bind;                 /* "127.0.0.1". Any address but loopback needs a token */
    const char *token;                /* that every request must then bring */
    const char *const *allowed_hosts; /* names to accept besides localhost; ends with NULL */
    bool read_only;                   /* refuse requests that would change something */
} OrreryServeOptions;

/* Serves the world's family, with the inspector and the whole HTTP API, on threads of its own. Gives the URL,
 * which lasts until this world is closed or stops serving. */
const char *orrery_world_serve(OrreryWorld *world, const OrreryServeOptions *options, OrreryError *error);
/* Waits for the pages that are being written, so it is not for a page or a task to call. It does nothing
 * unless this world is the one that serves. */
void orrery_world_stop_serving(OrreryWorld *world);

typedef struct OrreryPage OrreryPage;

/* Writes what goes under a page's heading. It runs on the server's threads, perhaps on several at once, and
 * may use the world. Guard your own data against the threads that change it. */
typedef void OrreryPageWriter(OrreryPage *page, void *context);

/* Adds a page to the inspector's navigation, before or while it serves. `path` is such as "/enemies".
 * `context` must last for as long as any of the family is open. */
bool orrery_world_add_page(OrreryWorld *world, const char *path, const char *title, OrreryPageWriter *write,
                           void *context, OrreryError *error);
/* Appends HTML. The format is markup, and each %s is escaped, for text and for quoted attributes alike. */
void orrery_page_html(OrreryPage *page, const char *format, ...) ORRERY_PRINTF(2);
/* Appends markup as it is. Never pass it what a user wrote. */
void orrery_page_markup(OrreryPage *page, const char *markup);
/* A parameter of the page's URL, or NULL. */
const char *orrery_page_query(const OrreryPage *page, const char *name);
/* Makes the page an error page with this message. */
void orrery_page_fail(OrreryPage *page, const char *message);

/* Watches and drawings are no part of the state, and change no hash. They show at once, and are recorded with
 * the poses of the ticks that follow, so that they can be plotted and seen in the past. */

/* Gives a number that holds until the next. The inspector lists and plots it. A name has up to 56 bytes. */
bool orrery_world_watch(OrreryWorld *world, const char *name, double value, OrreryError *error);
/* These show in every colour frame that does not say "hud=0". They last for `ticks` more ticks, but give way
 * to whatever is drawn at the last of those: so draw every tick with 1, or every tenth with 10. `color` is
 * 0xRRGGBB. Text has up to 108 bytes, and without a position it is listed in the picture's corner. */
bool orrery_world_draw_line(OrreryWorld *world, const float from[3], const float to[3], uint32_t color,
                            uint32_t ticks, OrreryError *error);
bool orrery_world_draw_text(OrreryWorld *world, const float position[3], const char *text, uint32_t color,
                            uint32_t ticks, OrreryError *error);
bool orrery_world_clear_drawing(OrreryWorld *world, OrreryError *error);

/* ---- Tasks ---- */

/* May read the world, draw and give commands, but not step, fork, reset or close it. Its commands are
 * recorded as any others are, so the run verifies without your program. If it returns false the step is not
 * taken: the world pauses, and a call that was stepping it fails with ORRERY_CANCELLED. */
typedef bool OrreryTask(OrreryWorld *world, void *context);

/* Has `task` called before each step from a tick that is a multiple of `every`, on whichever thread takes
 * that step: yours, or the world's own when it runs by the clock or the inspector steps it. Tasks run in the
 * order of their adding, and never two at once. They rest while a reset replays the commands that they once
 * gave. */
bool orrery_world_add_task(OrreryWorld *world, const char *name, uint32_t every, OrreryTask *task,
                           void *context, OrreryError *error);
/* Once this returns, the task is not running and never will. */
bool orrery_world_remove_task(OrreryWorld *world, const char *name, OrreryError *error);

/* ---- Batches ----
 *
 * Many worlds of one scene, stepped together on all cores, as for training. A batch writes nothing to disk.
 * It keeps each world's seed and commands in memory, for the episode since its last reset and for the one
 * before, and so can save either as a recording that verifies. That takes 24 bytes a step, and 4 for each
 * control.
 *
 * Arrays have a row for each world. A `mask` picks some worlds, and NULL picks all. Results never depend on
 * the number of threads, nor on a world's place in the batch. */

typedef struct OrreryBatch OrreryBatch;

typedef struct OrreryBatchOptions {
    size_t size;
    const char *folder;        /* as in OrreryWorldOptions */
    const OrreryLimit *limits; /* likewise */
    uint32_t threads;          /* one for each CPU */
    uint64_t seed;             /* from which each world's first episode gets its own */

    /* What an episode's seed decides, in this order. */
    bool reseed_scene; /* the scene's `seed`, for generators, rules and sensors' noise. It slows resets */
    /* Commands as JSON, in which any value may be {"uniform": [low, high]}, {"normal": [mean, deviation]} or
     * {"choice": [values]}:  {"op": "set", "body": "block", "mass": {"uniform": [0.1, 0.3]}}  */
    const char *reset_commands;
    float joint_position_noise; /* each robot's hinges and sliders move by up to this, within their limits */
    float joint_velocity_noise; /* likewise */
} OrreryBatchOptions;

/* Every world starts its first episode. */
OrreryBatch *orrery_batch_open(const char *path, size_t count, const OrreryBatchOptions *options,
                               OrreryError *error);
OrreryBatch *orrery_batch_from_json(const char *scene, size_t count, const OrreryBatchOptions *options,
                                    OrreryError *error);
/* Accepts NULL. */
void orrery_batch_close(OrreryBatch *batch);
size_t orrery_batch_count(const OrreryBatch *batch);
const char *orrery_batch_warnings(const OrreryBatch *batch);

/* Sets the controls, unless they are NULL, and takes that many steps. `control_count` is of all rows
 * together. A world that halts is no error: it waits at its last good tick for a reset, and
 * orrery_batch_status tells. One that runs out of memory fails the call, and is then halted and empty. */
bool orrery_batch_step(OrreryBatch *batch, uint32_t ticks, const float *controls, size_t control_count,
                       const bool *mask, OrreryError *error);
/* Starts new episodes. Without `seeds`, each seed follows from the world's last. If a world refuses the
 * `reset_commands` that it has drawn, it stays as it was, the others are reset, and the call fails. */
bool orrery_batch_reset(OrreryBatch *batch, const bool *mask, const uint64_t *seeds, OrreryError *error);
/* As orrery_world_apply, for one world. */
bool orrery_batch_apply(OrreryBatch *batch, size_t index, const char *commands, OrreryError *error);

/* How many floats the first world has of a quantity. */
size_t orrery_batch_width(OrreryBatch *batch, OrreryQuantity quantity);
/* `count` is that width times the worlds. It fails if spawning or removing has made the worlds unlike. */
bool orrery_batch_read(OrreryBatch *batch, OrreryQuantity quantity, float *values, size_t count,
                       OrreryError *error);
/* Any of the arrays may be NULL. A hash is as orrery_world_hash gives it. */
bool orrery_batch_status(OrreryBatch *batch, uint64_t *ticks, uint64_t *hashes, uint64_t *seeds, bool *halted,
                         OrreryError *error);
/* One world now, with its names. */
OrreryState *orrery_batch_state(OrreryBatch *batch, size_t index, OrreryError *error);

/* Draws every world now, as orrery_world_render would, and once for all of the channels. `channels` ends with
 * NULL, and `images` has an entry for each, whose pixels are those of one world after another. */
bool orrery_batch_render(OrreryBatch *batch, const char *const *channels, const char *parameters,
                         OrreryImage *images, OrreryError *error);

/* Simulates a world's episode so far again, or with `previous` the one before its last reset, checks that it
 * ends on the same hash, and writes it as a recording, over any file at `path`. */
bool orrery_batch_save(OrreryBatch *batch, size_t index, bool previous, const char *path, OrreryError *error);

/* ---- Captures ----
 *
 * A capture is a recording of a run that your own engine simulates, for the inspector, `diff` and `test`.
 *
 *     OrreryCapture *capture = orrery_capture_open("run.orrery", NULL, &error);
 *     const char *json = "{\"shape\": {\"type\": \"sphere\", \"radius\": 1}}";
 *     uint32_t ball = orrery_capture_add_body(capture, json, &error);
 *     for (;; my_step()) {
 *         OrreryMotions motions = {sizeof motions, .count = 1, .bodies = &ball, .positions = my_position};
 *         orrery_capture_set_bodies(capture, &motions, &error);
 *         orrery_capture_add_tick(capture, &error);
 *     }
 *
 * Describe a tick, and then add it; the first is tick 0. Bodies, joints and variables stay as they were set.
 * Contacts, events and drawings belong to one tick. A capture does not pass to a child of fork(). For a stock
 * btDynamicsWorld, orrery_bullet.hpp does all of this. */

typedef struct OrreryCapture OrreryCapture;

typedef struct OrreryCaptureOptions {
    size_t size;
    const char *engine; /* a name for people, of up to 48 bytes */
    const char *scene;  /* a scene file that gives views, lights, a `test`, and any bodies to start with */
    const char *scene_json; /* or the same as text */
    const char *folder;   /* where bodies find files: by default the scene file's, or else the working one */
    double rate;          /* ticks a second, in place of the scene's (60) */
    const float *gravity; /* 3, in place of the scene's */
    /* Your vectors and rotations have Y up, and (x, y, z) becomes (x, -z, y), in the world's frame and in
     * each body's own. JSON and meshes have Z up as ever, so a capsule that stands along your Y needs no
     * turning. */
    bool y_up;
    bool w_first;              /* your quaternions are w, x, y, z */
    bool overwrite;            /* replace the file if it exists */
    const OrreryLimit *limits; /* ends with a NULL name */
} OrreryCaptureOptions;

/* With a NULL `path` it is in a temporary file, and can only be served. */
OrreryCapture *orrery_capture_open(const char *path, const OrreryCaptureOptions *options, OrreryError *error);
/* Completes the file, and frees the capture whatever happens. False if anything was lost. Accepts NULL. */
bool orrery_capture_close(OrreryCapture *capture, OrreryError *error);
/* The scene's, or the option's. */
double orrery_capture_rate(OrreryCapture *capture);

/* These take a body or a joint as JSON, as in a scene, and give its id, or 0. They may come at any tick. A
 * joint with an `anchor` is placed by where its bodies are now. */
uint32_t orrery_capture_add_body(OrreryCapture *capture, const char *body, OrreryError *error);
uint32_t orrery_capture_add_joint(OrreryCapture *capture, const char *joint, OrreryError *error);
/* A body's joints go with it. */
bool orrery_capture_remove_body(OrreryCapture *capture, uint32_t body, OrreryError *error);
bool orrery_capture_remove_joint(OrreryCapture *capture, uint32_t joint, OrreryError *error);
/* The id of one of ORRERY_BODIES or ORRERY_JOINTS, or 0. */
uint32_t orrery_capture_find(OrreryCapture *capture, OrreryKind kind, const char *name, OrreryError *error);
/* NULL if there is no such body. It lasts until the capture is next changed. */
const char *orrery_capture_body_name(OrreryCapture *capture, uint32_t body);

typedef struct OrreryMesh {
    size_t size;
    size_t vertex_count;
    const float *positions; /* 3 for each vertex */
    const float *normals;   /* 3, or NULL to have them worked out */
    const float *uvs;       /* 2, from a texture's top left corner; or NULL */
    size_t triangle_count;
    const uint32_t *triangles; /* 3 vertices each, anticlockwise from outside; NULL takes them in threes */
} OrreryMesh;

/* These copy what is in memory, and give a text that stands for it as a `file` or a `texture` in a body's
 * JSON. That lasts as long as the capture. `pixels` has sRGB and alpha, with the top row first. */
const char *orrery_capture_add_mesh(OrreryCapture *capture, const char *name, const OrreryMesh *mesh,
                                    OrreryError *error);
const char *orrery_capture_add_image(OrreryCapture *capture, const char *name, uint32_t width,
                                     uint32_t height, const uint8_t *pixels, OrreryError *error);

/* The arrays from `rotations` on may be NULL. A rotation then stays as it is, and velocities are worked out
 * from the pose before. */
typedef struct OrreryMotions {
    size_t size;
    size_t count;
    const uint32_t *bodies;
    const float *positions;          /* 3 for each body, of its own frame */
    const float *rotations;          /* 4 */
    const float *velocities;         /* 3, of its centre of mass */
    const float *angular_velocities; /* 3, in the world's frame */
    const uint8_t *sleeping;         /* 1, which is 0 or 1 */
} OrreryMotions;

/* NaN and infinity are refused. If the capture is closed then, its run counts as halted. */
bool orrery_capture_set_bodies(OrreryCapture *capture, const OrreryMotions *motions, OrreryError *error);
/* `velocities` and `efforts` may be NULL. A joint that is never set is read off its bodies' poses. */
bool orrery_capture_set_joints(OrreryCapture *capture, const uint32_t *joints, const float *positions,
                               const float *velocities, const float *efforts, size_t count,
                               OrreryError *error);
/* Give the program's inputs this way, and `diff` will name one that changed. */
bool orrery_capture_set_variable(OrreryCapture *capture, const char *name, double value, OrreryError *error);

typedef struct OrreryCapturedContact {
    uint32_t a, b;             /* bodies */
    float point[3], normal[3]; /* the normal points from a to b */
    float distance;            /* negative when they overlap */
    float impulse;             /* along the normal, over the step that led to this tick */
    float friction_impulse[3]; /* on b */
} OrreryCapturedContact;

/* From the first call on, even one with none, a tick has just the contacts that it is given, and they make
 * its `touch` and `part` events. Without any call, readers find contacts from the poses. */
bool orrery_capture_add_contacts(OrreryCapture *capture, const OrreryCapturedContact *contacts, size_t count,
                                 OrreryError *error);
/* A `signal` event. `detail` may be NULL. */
bool orrery_capture_add_event(OrreryCapture *capture, const char *name, const char *detail,
                              OrreryError *error);

enum {
    ORRERY_MOST_LINES = 65536 /* in one tick */
};

/* As a world's drawings. Each line has 6 floats in `ends`, and a 0xRRGGBB in `colors`. */
bool orrery_capture_draw_lines(OrreryCapture *capture, const float *ends, const uint32_t *colors,
                               size_t count, OrreryError *error);
bool orrery_capture_draw_text(OrreryCapture *capture, const float position[3], const char *text,
                              uint32_t color, OrreryError *error);

/* Hands the tick to a thread that writes it. It waits only while that thread is 16 MB behind. */
bool orrery_capture_add_tick(OrreryCapture *capture, OrreryError *error);
/* Returns once every tick so far is on disk. Without it, that takes under a second. */
bool orrery_capture_flush(OrreryCapture *capture, OrreryError *error);
/* Once it has tick 0: serves the inspector, which keeps up with it, until it is closed. Gives the URL. */
const char *orrery_capture_serve(OrreryCapture *capture, const OrreryServeOptions *options,
                                 OrreryError *error);

#ifdef __cplusplus
}
#endif

#endif
