#include "render_offscreen/gl/program.h"

#include <string.h>

#include "base/embedded.h"
#include "render_offscreen/gl/context.h"

typedef struct Program {
    CacheEntry entry;
    GLuint id;
} Program;

enum {
    LOG_SIZE = 4096
};

static const char *const variant_flag_names[] = {
#define VARIANT_NAME(name) #name,
    VARIANT_FLAGS(VARIANT_NAME)
#undef VARIANT_NAME
};

static const char *const sampler_names[UNIT_COUNT] = {
    "image",      "second_image",  "third_image",  "depth_image", "shadow_maps", "roughness_map",
    "normal_map", "occlusion_map", "emission_map", "environment", "splats"};

static void append_file(Buffer *text, const char *name, size_t name_length) {
    static const char directive[] = "#include \"";
    char *path = text_format(RENDERER_SHADER_FOLDER "%.*s", (int)name_length, name);
    const EmbeddedFile *file = embedded_find(path);
    free(path);
    ASSERT(file);
    const char *rest = file->text;
    for (const char *found; (found = strstr(rest, directive));) {
        buffer_append(text, rest, (size_t)(found - rest));
        const char *included = found + strlen(directive);
        size_t length = strcspn(included, "\"");
        append_file(text, included, length);
        rest = included + length + 1;
    }
    buffer_append_text(text, rest);
}

// Mesa starts a line with "0:12(5): ", and NVIDIA with "0(12) : ". Returns the rest of it.
static const char *skip_place(const char *line, long *number) {
    size_t source_length = strspn(line, "0123456789");
    char separator = line[source_length];
    *number = 0;
    if (source_length == 0 || (separator != ':' && separator != '(')) {
        return line;
    }
    char *end = NULL;
    *number = strtol(line + source_length + 1, &end, 10);
    return end + strspn(end, "0123456789(): ");
}

static bool fail_with_log(char *log, const char *name, Error *error) {
    Buffer message = {0};
    char *position = NULL;
    for (char *line = strtok_r(log, "\n", &position); line; line = strtok_r(NULL, "\n", &position)) {
        long number = 0;
        const char *text = skip_place(line, &number);
        buffer_printf(&message, "%s%s:%ld: %s", message.size ? "\n" : "", name, MAX(number, 1), text);
    }
    error_set(error, ERROR_INVALID, "%s", buffer_text(&message));
    buffer_free(&message);
    return false;
}

static bool attach(GLuint program, GLenum type, const char *file, Variant variant, const ProgramRecipe *user,
                   Error *error) {
    Buffer text = {0};
    buffer_append_text(&text, "#version 330 core\n");
    buffer_append_text(&text, type == GL_VERTEX_SHADER ? "#define VERTEX_SHADER\n#define VARYING out\n"
                                                       : "#define VARYING in\n");
    for (size_t i = 0; i < COUNT_OF(variant_flag_names); i++) {
        if (variant >> i & 1) {
            buffer_printf(&text, "#define %s\n", variant_flag_names[i]);
        }
    }
    append_file(&text, file, strlen(file));
    if (user) {
        buffer_printf(&text, "#line 1\n%s\n", user->user->text);
    }
    GLuint shader = gl.CreateShader(type);
    const char *source = text.data;
    gl.ShaderSource(shader, 1, &source, NULL);
    buffer_free(&text);
    gl.CompileShader(shader);
    GLint ok = 0;
    gl.GetShaderiv(shader, GL_COMPILE_STATUS, &ok);
    if (ok) {
        gl.AttachShader(program, shader);
    } else {
        char log[LOG_SIZE] = "";
        gl.GetShaderInfoLog(shader, sizeof log, NULL, log);
        fail_with_log(log, user ? user->user_name : file, error);
    }
    gl.DeleteShader(shader);
    return ok;
}

// A scene's GLSL is a shader object of its own, so it sees only its interface and counts its own lines.
static bool build(GLuint program, const ProgramRecipe *recipe, Error *error) {
    if (recipe->user) {
        const char *interface = recipe->user->type == SHADER_EFFECT ? "effect.glsl" : "material.glsl";
        if (!attach(program, GL_FRAGMENT_SHADER, interface, 0, recipe, error)) {
            return false;
        }
    }
    if (!attach(program, GL_VERTEX_SHADER, recipe->vertex, recipe->variant, NULL, error) ||
        !attach(program, GL_FRAGMENT_SHADER, recipe->fragment, recipe->variant, NULL, error)) {
        return false;
    }
    gl.LinkProgram(program);
    GLint ok = 0;
    gl.GetProgramiv(program, GL_LINK_STATUS, &ok);
    if (!ok) {
        char log[LOG_SIZE] = "";
        gl.GetProgramInfoLog(program, sizeof log, NULL, log);
        return fail_with_log(log, recipe->user ? recipe->user_name : recipe->fragment, error);
    }
    gl.UseProgram(program);
    for (int unit = 0; unit < UNIT_COUNT; unit++) {
        uniform_int(program, sampler_names[unit], unit);
    }
    return true;
}

static void destroy_program(CacheEntry *entry) {
    gl.DeleteProgram(((Program *)entry)->id);
}

GLuint program_get(Cache *cache, const ProgramRecipe *recipe, Error *error) {
    CacheKey key = {.variant = hash_string(hash_string(recipe->variant, recipe->vertex), recipe->fragment)};
    if (recipe->user) {
        key.digest = digest_of(recipe->user->text, strlen(recipe->user->text));
    }
    Program *program = cache_find(cache, key);
    if (program) {
        return program->id;
    }
    GLuint id = gl.CreateProgram();
    if (!build(id, recipe, error)) {
        gl.DeleteProgram(id);
        return 0;
    }
    program = cache_add(cache, (CacheEntry){.key = key, .destroy = destroy_program}, sizeof *program);
    program->id = id;
    return id;
}

void uniform_int(GLuint program, const char *name, int value) {
    gl.Uniform1i(gl.GetUniformLocation(program, name), value);
}

void uniform_float(GLuint program, const char *name, float value) {
    uniform_floats(program, name, &value, 1);
}

void uniform_vec2(GLuint program, const char *name, float x, float y) {
    gl.Uniform2fv(gl.GetUniformLocation(program, name), 1, (float[]){x, y});
}

void uniform_vec3(GLuint program, const char *name, Vec3 value) {
    uniform_vec3s(program, name, &value, 1);
}

void uniform_floats(GLuint program, const char *name, const float *values, size_t count) {
    gl.Uniform1fv(gl.GetUniformLocation(program, name), (GLsizei)count, values);
}

void uniform_vec3s(GLuint program, const char *name, const Vec3 *values, size_t count) {
    gl.Uniform3fv(gl.GetUniformLocation(program, name), (GLsizei)count, &values->x);
}

void uniform_vec4s(GLuint program, const char *name, const Vec4 *values, size_t count) {
    gl.Uniform4fv(gl.GetUniformLocation(program, name), (GLsizei)count, &values->xyz.x);
}

void uniform_matrices(GLuint program, const char *name, const void *values, size_t count) {
    gl.UniformMatrix4fv(gl.GetUniformLocation(program, name), (GLsizei)count, GL_TRUE, values);
}
