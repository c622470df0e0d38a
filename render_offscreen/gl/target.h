// Textures to draw into, kept from frame to frame. Row 0 of each is the top of its picture.
#pragma once

#include "base/memory.h"
#include "render_offscreen/gl/functions.h"
#include "render_offscreen/outputs/outputs.h"

typedef enum TargetFormat {
    FORMAT_SRGB8,
    FORMAT_RGBA16F,
    FORMAT_RGBA32F,
    FORMAT_R32F,
    FORMAT_R32UI,
    FORMAT_DEPTH32F,
} TargetFormat;

typedef struct Target {
    GLuint texture;
    TargetFormat format;
    int width, height;
    int layers; // 0 unless it is an array
    char name[sizeof((TargetStats){0}.name)];
    bool in_use;
    int idle_frames;
} Target;

// Empty when zeroed.
typedef struct TargetPool {
    ARRAY(Target *) targets;
    GLuint framebuffers[2];
} TargetPool;

Target *target_create(TargetFormat format, int width, int height, int layers);
// Accepts NULL.
void target_destroy(Target *target);
size_t target_bytes(const Target *target);
const char *target_format_name(TargetFormat format);

// What it holds is undefined. It is the caller's until it is released or the next frame starts.
Target *target_acquire(TargetPool *pool, TargetFormat format, int width, int height);
void target_release(Target *target);
void target_pool_start_frame(TargetPool *pool);
// Frees those that the latest frame did not use.
void target_pool_trim(TargetPool *pool);
size_t target_pool_bytes(const TargetPool *pool);
void target_pool_free(TargetPool *pool);

enum {
    MAX_COLOR_TARGETS = OUTPUT_COUNT - OUTPUT_FIRST_SENSOR // the sensor pass fills them all at once
};

// Any member may be NULL, but not all.
typedef struct Attachments {
    const Target *colors[MAX_COLOR_TARGETS];
    const Target *depth;
    int layer; // of `depth`, if that is an array
} Attachments;

// Draws go to these from now on, over their whole area.
void targets_bind(TargetPool *pool, Attachments attachments);
// Sets the bound depth target to "nothing here".
void target_clear_depth(void);
// Copies one layer between depth arrays of one size, and leaves the destination bound.
void target_copy_layer(TargetPool *pool, const Target *from, const Target *to, int layer);
// Sets a rectangle of one layer of a depth array. `depths` is the whole layer, with `stride` floats a row.
void target_write_depths(const Target *target, int layer, int x, int y, int width, int height,
                         const float *depths, size_t stride);
// The caller frees the pixels, which have `pixel_size` bytes each. NULL after a shortage of memory.
void *target_read(TargetPool *pool, const Target *target, int layer, GLenum format, GLenum type,
                  size_t pixel_size);
