#include "render_offscreen/frames/render_documents.h"

// clang-format off
#define COUNT(name) {#name, offsetof(RenderStats, name)}
// clang-format on

static const struct {
    const char *name;
    size_t offset;
} counts[] = {
    COUNT(cells),
    COUNT(cells_visited),
    COUNT(models),
    COUNT(models_in_view),
    COUNT(models_occluded),
    COUNT(models_drawn),
    COUNT(lights),
    COUNT(lights_in_view),
    COUNT(light_links),
    COUNT(shadow_cascades),
    COUNT(shadow_casters_drawn),
    COUNT(shadow_maps_reused),
    COUNT(monitors),
    COUNT(draws),
    COUNT(triangles),
    COUNT(cached_meshes),
    COUNT(cached_textures),
    COUNT(cached_programs),
    COUNT(cached_bytes),
};

static void write_pass(JsonWriter *writer, const PassStats *pass) {
    jw_object(writer, NULL);
    jw_string(writer, "name", pass->name);
    jw_string(writer, "target", pass->target);
    jw_int(writer, "draws", (int64_t)pass->draws);
    jw_int(writer, "triangles", (int64_t)pass->triangles);
    jw_float(writer, "seconds", (float)pass->seconds);
    jw_end(writer);
}

static void write_target(JsonWriter *writer, const TargetStats *target) {
    jw_object(writer, NULL);
    jw_string(writer, "name", target->name);
    jw_string(writer, "format", target->format);
    jw_int(writer, "width", target->width);
    jw_int(writer, "height", target->height);
    jw_end(writer);
}

void render_stats_write(JsonWriter *writer, const RenderStats *stats, int width, int height) {
    jw_int(writer, "width", width);
    jw_int(writer, "height", height);
    jw_float(writer, "seconds", (float)stats->seconds);
    jw_object(writer, "counts");
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        jw_int(writer, counts[i].name, (int64_t) * (const size_t *)((const char *)stats + counts[i].offset));
    }
    jw_end(writer);
    jw_array(writer, "passes");
    for (size_t i = 0; i < stats->pass_count; i++) {
        write_pass(writer, &stats->passes[i]);
    }
    jw_end(writer);
    jw_array(writer, "targets");
    for (size_t i = 0; i < stats->target_count; i++) {
        write_target(writer, &stats->targets[i]);
    }
    jw_end(writer);
}

void gl_facts_write(JsonWriter *writer, const GlFacts *facts, const Limits *limits) {
    jw_string(writer, "backend", gl_backend_names[facts->backend]);
    jw_string(writer, "vendor", facts->vendor);
    jw_string(writer, "renderer", facts->renderer);
    jw_string(writer, "version", facts->version);
    jw_string(writer, "glsl_version", facts->glsl_version);
    jw_int(writer, "extensions", facts->extension_count);
    jw_object(writer, "limits");
    jw_int(writer, "frame_side", limits->frame_side);
    jw_int(writer, "texture_size", facts->max_texture_size);
    jw_int(writer, "renderbuffer_size", facts->max_renderbuffer_size);
    jw_int(writer, "draw_buffers", facts->max_draw_buffers);
    jw_int(writer, "texture_units", facts->max_texture_units);
    jw_int(writer, "vertex_attributes", facts->max_vertex_attributes);
    jw_int(writer, "samples", facts->max_samples);
    jw_end(writer);
}
