#include "render_offscreen/gl/target.h"

#include "render_offscreen/gl/texture.h"

enum {
    MAX_IDLE_FRAMES = 16,
    MAX_IDLE_BYTES = 32 << 20 // a larger target goes after one frame without it
};

static const struct {
    const char *name;
    GLint internal_format;
    GLenum format, type;
    size_t pixel_size;
} formats[] = {
    [FORMAT_SRGB8] = {"SRGB8_ALPHA8", GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, 4},
    [FORMAT_RGBA16F] = {"RGBA16F", GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT, 8},
    [FORMAT_RGBA32F] = {"RGBA32F", GL_RGBA32F, GL_RGBA, GL_FLOAT, 16},
    [FORMAT_R32F] = {"R32F", GL_R32F, GL_RED, GL_FLOAT, 4},
    [FORMAT_R32UI] = {"R32UI", GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, 4},
    [FORMAT_DEPTH32F] = {"DEPTH32F", GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT, 4},
};

Target *target_create(TargetFormat format, int width, int height, int layers) {
    Target *target = NEW(Target);
    *target = (Target){.format = format, .width = width, .height = height, .layers = layers};
    GLenum type = layers ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D;
    gl.GenTextures(1, &target->texture);
    texture_bind_to_edit(type, target->texture);
    // A driver may make room for mipmaps unless the filter rules them out.
    gl.TexParameteri(type, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    if (layers) {
        gl.TexImage3D(type, 0, formats[format].internal_format, width, height, layers, 0,
                      formats[format].format, formats[format].type, NULL);
    } else {
        gl.TexImage2D(type, 0, formats[format].internal_format, width, height, 0, formats[format].format,
                      formats[format].type, NULL);
    }
    return target;
}

void target_destroy(Target *target) {
    if (target) {
        gl.DeleteTextures(1, &target->texture);
        free(target);
    }
}

size_t target_bytes(const Target *target) {
    size_t pixels = (size_t)target->width * (size_t)target->height * (size_t)MAX(target->layers, 1);
    return pixels * formats[target->format].pixel_size;
}

const char *target_format_name(TargetFormat format) {
    return formats[format].name;
}

Target *target_acquire(TargetPool *pool, TargetFormat format, int width, int height) {
    Target *found = NULL;
    for (size_t i = 0; i < pool->targets.count && !found; i++) {
        Target *target = pool->targets.items[i];
        if (!target->in_use && target->format == format && target->width == width &&
            target->height == height) {
            found = target;
        }
    }
    if (!found) {
        found = target_create(format, width, height, 0);
        ARRAY_PUSH(&pool->targets, found);
    }
    found->in_use = true;
    found->idle_frames = 0;
    return found;
}

void target_release(Target *target) {
    target->in_use = false;
    target->name[0] = '\0';
}

static void drop_idle(TargetPool *pool, int max_idle_frames) {
    size_t kept = 0;
    for (size_t i = 0; i < pool->targets.count; i++) {
        Target *target = pool->targets.items[i];
        int allowed = target_bytes(target) > MAX_IDLE_BYTES ? MIN(max_idle_frames, 0) : max_idle_frames;
        if (target->idle_frames > allowed) {
            target_destroy(target);
        } else {
            pool->targets.items[kept++] = target;
        }
    }
    pool->targets.count = kept;
}

void target_pool_start_frame(TargetPool *pool) {
    drop_idle(pool, MAX_IDLE_FRAMES);
    for (size_t i = 0; i < pool->targets.count; i++) {
        target_release(pool->targets.items[i]);
        pool->targets.items[i]->idle_frames++;
    }
}

void target_pool_trim(TargetPool *pool) {
    drop_idle(pool, 0);
}

size_t target_pool_bytes(const TargetPool *pool) {
    size_t bytes = 0;
    for (size_t i = 0; i < pool->targets.count; i++) {
        bytes += target_bytes(pool->targets.items[i]);
    }
    return bytes;
}

void target_pool_free(TargetPool *pool) {
    drop_idle(pool, -1);
    ARRAY_FREE(&pool->targets);
}

static void attach(GLenum binding, GLenum point, const Target *target, int layer) {
    if (target && target->layers) {
        gl.FramebufferTextureLayer(binding, point, target->texture, 0, layer);
    } else {
        gl.FramebufferTexture(binding, point, target ? target->texture : 0, 0);
    }
}

static void bind_framebuffer(TargetPool *pool, GLenum binding, Attachments attachments) {
    if (!pool->framebuffers[0]) {
        gl.GenFramebuffers(2, pool->framebuffers);
    }
    gl.BindFramebuffer(binding, pool->framebuffers[binding == GL_READ_FRAMEBUFFER]);
    for (GLenum i = 0; i < MAX_COLOR_TARGETS; i++) {
        attach(binding, GL_COLOR_ATTACHMENT0 + i, attachments.colors[i], 0);
    }
    attach(binding, GL_DEPTH_ATTACHMENT, attachments.depth, attachments.layer);
}

void targets_bind(TargetPool *pool, Attachments attachments) {
    bind_framebuffer(pool, GL_DRAW_FRAMEBUFFER, attachments);
    const Target *any = attachments.depth;
    GLenum buffers[MAX_COLOR_TARGETS];
    GLsizei count = 0;
    for (int i = 0; i < MAX_COLOR_TARGETS; i++) {
        buffers[i] = GL_NONE;
        if (attachments.colors[i]) {
            buffers[i] = GL_COLOR_ATTACHMENT0 + (GLenum)i;
            any = attachments.colors[i];
            count = i + 1;
        }
    }
    ASSERT(any);
    gl.DrawBuffers(count, buffers);
    gl.Viewport(0, 0, any->width, any->height);
}

void target_clear_depth(void) {
    gl.DepthMask(GL_TRUE);
    gl.ClearBufferfv(GL_DEPTH, 0, (float[]){0});
}

static void bind_for_reading(TargetPool *pool, const Target *target, int layer) {
    bool is_depth = target->format == FORMAT_DEPTH32F;
    Attachments attachments = {
        .colors = {is_depth ? NULL : target}, .depth = is_depth ? target : NULL, layer};
    bind_framebuffer(pool, GL_READ_FRAMEBUFFER, attachments);
    gl.ReadBuffer(is_depth ? GL_NONE : GL_COLOR_ATTACHMENT0);
}

void target_copy_layer(TargetPool *pool, const Target *from, const Target *to, int layer) {
    bind_for_reading(pool, from, layer);
    targets_bind(pool, (Attachments){.depth = to, .layer = layer});
    gl.BlitFramebuffer(0, 0, from->width, from->height, 0, 0, to->width, to->height, GL_DEPTH_BUFFER_BIT,
                       GL_NEAREST);
}

void target_write_depths(const Target *target, int layer, int x, int y, int width, int height,
                         const float *depths, size_t stride) {
    texture_bind_to_edit(GL_TEXTURE_2D_ARRAY, target->texture);
    gl.PixelStorei(GL_UNPACK_ROW_LENGTH, (GLint)stride);
    gl.TexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, x, y, layer, width, height, 1, GL_DEPTH_COMPONENT, GL_FLOAT,
                     depths + (size_t)y * stride + x);
    gl.PixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

void *target_read(TargetPool *pool, const Target *target, int layer, GLenum format, GLenum type,
                  size_t pixel_size) {
    if (!gl_has_room((size_t)target->width * (size_t)target->height * pixel_size)) {
        return NULL;
    }
    bind_for_reading(pool, target, layer);
    void *pixels = memory_resize(NULL, (size_t)target->width * (size_t)target->height, pixel_size);
    gl.ReadPixels(0, 0, target->width, target->height, format, type, pixels);
    return pixels;
}
