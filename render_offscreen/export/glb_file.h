// Private to this folder: a binary glTF file while it is put together.
#pragma once

#include "base/buffer.h"
#include "base/json_tree.h"
#include "base/map.h"
#include "sim/assets/model_tree.h"

// The numbers that glTF takes from OpenGL.
enum {
    GLB_UNSIGNED_SHORT = 5123,
    GLB_UNSIGNED_INT = 5125,
    GLB_FLOAT = 5126,
    GLB_VERTICES = 34962,
    GLB_INDICES = 34963
};

// A list for what is only kept to be copied. It is not written.
#define GLB_SCRATCH_LIST "scratch"

typedef struct GlbFile {
    json_t *root;
    Buffer binary;
    Map known;               // see glb_recall
    bool is_short_of_memory; // so parts are missing, and it will not be written
} GlbFile;

GlbFile glb_file_create(void);
void glb_file_free(GlbFile *file);
// Whether so many more bytes are to be had. After one no, it is always no.
bool glb_has_room(GlbFile *file, size_t bytes);
// Appends the file's bytes.
bool glb_file_write(GlbFile *file, Buffer *out, Error *error);

// Takes `item`, adds it to one of the file's lists, such as "nodes", and gives its index there.
int glb_append(GlbFile *file, const char *list, json_t *item);
json_t *glb_item(const GlbFile *file, const char *list, int index);
// Takes `value`.
void glb_set_extension(GlbFile *file, json_t *object, const char *name, json_t *value);

// For things that are written once and shared. A `kind` of thing is known by the bytes of `key`. -1 if it is
// new.
int glb_recall(const GlbFile *file, const char *kind, const void *key, size_t size);
// Gives `index` back.
int glb_remember(GlbFile *file, const char *kind, const void *key, size_t size, int index);

// These give an index. `target` is GLB_VERTICES, GLB_INDICES or 0.
int glb_add_view(GlbFile *file, const void *bytes, size_t size, int target);
int glb_add_accessor(GlbFile *file, const void *values, int component_type, size_t count, size_t width,
                     int target);
// Of floats, with the least and greatest of each component, as positions and times need.
int glb_add_bounded_accessor(GlbFile *file, const float *values, size_t count, size_t width, int target);
// `name` may be NULL, and a `parent` of -1 is the scene.
int glb_add_node(GlbFile *file, int parent, const char *name, NodeTransform transform);
