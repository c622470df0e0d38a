#include "render_offscreen/passes/instances.h"

// Turns a box about so that the three faces of its shortcut are those toward the eye.
static void face_the_eye(Affine *box, const Frustum *frustum) {
    Vec3 to_eye = vec3_scale(frustum->camera.orthographic ? frustum->forward : box->origin, -1);
    bool mirrors = affine_mirrors(box);
    Affine original = *box;
    bool is_inside_out = false;
    for (int axis = 0; axis < 3; axis++) {
        Vec3 normal = vec3_cross(original.axes[(axis + 1) % 3], original.axes[(axis + 2) % 3]);
        if ((vec3_dot(normal, to_eye) < 0) != mirrors) {
            box->axes[axis] = vec3_scale(box->axes[axis], -1);
            is_inside_out = !is_inside_out;
        }
    }
    if (is_inside_out) {
        Vec3 first = box->axes[0];
        box->axes[0] = box->axes[1];
        box->axes[1] = first;
    }
}

Affine instance_transform(const DrawItem *item, const Mesh *mesh, int level, const Frustum *frustum) {
    Affine transform = item->transform;
    transform.origin = vec3_sub(transform.origin, frustum->eye);
    if (mesh->type == SHAPE_BOX && level == MESH_SHORTCUT) {
        face_the_eye(&transform, frustum);
    }
    return transform;
}

Instance instance_of_item(const DrawItem *item, const Mesh *mesh, int level, const Frustum *frustum) {
    Instance instance = {.transform = instance_transform(item, mesh, level, frustum),
                         .id = item->state ? item->state->body->id : 0};
    memcpy(instance.color, item->color, sizeof instance.color);
    return instance;
}

void instance_set_rect(Instance *instance, PixelRect rect) {
    instance->rect[0] = (float)rect.columns.first;
    instance->rect[1] = (float)rect.rows.first;
    instance->rect[2] = (float)MAX(rect.columns.last + 1, rect.columns.first);
    instance->rect[3] = (float)MAX(rect.rows.last + 1, rect.rows.first);
}

static RigidMotion motion_of_body(const BodyState *state) {
    if (!state) {
        return (RigidMotion){0};
    }
    return (RigidMotion){pose_apply(state->pose, state->body->properties.center_of_mass), state->velocity,
                         state->angular_velocity};
}

RigidMotion motion_of_view(const Snapshot *snapshot, const View *view) {
    const char *body = !view ? NULL : view->mount ? view->mount : view->follow;
    RigidMotion motion = motion_of_body(body ? snapshot_find_body(snapshot, body) : NULL);
    if (view && view->follow) {
        motion.spin = vec3_make(0, 0, 0);
    }
    return motion;
}

static Vec3 velocity_at(const RigidMotion *motion, Vec3 point) {
    return vec3_add(motion->velocity, vec3_cross(motion->spin, vec3_sub(point, motion->center)));
}

void instance_set_motion(Instance *instance, const DrawItem *item, const RigidMotion *camera) {
    RigidMotion own = motion_of_body(item->state);
    Vec3 origin = item->transform.origin;
    instance->velocity = vec3_sub(velocity_at(&own, origin), velocity_at(camera, origin));
    instance->spin = vec3_sub(own.spin, camera->spin);
}

void instances_bind(size_t first) {
    static const struct {
        GLint size; // 0 for an integer
        size_t offset;
    } attributes[] = {
        {3, offsetof(Instance, transform.axes[0])},
        {3, offsetof(Instance, transform.axes[1])},
        {3, offsetof(Instance, transform.axes[2])},
        {3, offsetof(Instance, transform.origin)},
        {4, offsetof(Instance, color)},
        {3, offsetof(Instance, velocity)},
        {3, offsetof(Instance, spin)},
        {0, offsetof(Instance, id)},
        {4, offsetof(Instance, rect)},
    };
    for (GLuint i = 0; i < COUNT_OF(attributes); i++) {
        GLuint location = ATTRIBUTE_FIRST_OF_INSTANCE + i;
        const void *offset = gl_offset(first * sizeof(Instance) + attributes[i].offset);
        gl.EnableVertexAttribArray(location);
        gl.VertexAttribDivisor(location, 1);
        if (attributes[i].size) {
            gl.VertexAttribPointer(location, attributes[i].size, GL_FLOAT, GL_FALSE, sizeof(Instance),
                                   offset);
        } else {
            gl.VertexAttribIPointer(location, 1, GL_UNSIGNED_INT, sizeof(Instance), offset);
        }
    }
}
