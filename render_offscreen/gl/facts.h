// Which OpenGL a context is, and what it can do. Plain data.
#pragma once

typedef enum GlBackend {
    GL_BACKEND_AUTO,    // OSMesa if it is present, else EGL
    GL_BACKEND_OSMESA,  // software
    GL_BACKEND_EGL,     // software
    GL_BACKEND_EGL_GPU, // the first GPU
} GlBackend;

typedef struct GlFacts {
    GlBackend backend; // never GL_BACKEND_AUTO
    char vendor[128], renderer[128], version[128], glsl_version[64];
    int max_texture_size, max_renderbuffer_size, max_draw_buffers, max_texture_units, max_vertex_attributes;
    int max_samples, extension_count;
} GlFacts;
