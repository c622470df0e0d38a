// The OpenGL functions that the renderer uses, called as `gl.DrawArrays(...)`. They come from whichever
// library made the thread's context, so the program links against none.
#pragma once

#include <GL/glcorearb.h>
#include <stddef.h>

#include "base/error.h"

// clang-format off
#define GL_FUNCTIONS(X) \
    X(ACTIVETEXTURE, ActiveTexture) X(ATTACHSHADER, AttachShader) X(BINDBUFFER, BindBuffer) \
    X(BINDFRAMEBUFFER, BindFramebuffer) X(BINDSAMPLER, BindSampler) X(BINDTEXTURE, BindTexture) \
    X(BINDVERTEXARRAY, BindVertexArray) X(BLENDFUNC, BlendFunc) X(BLITFRAMEBUFFER, BlitFramebuffer) \
    X(BUFFERDATA, BufferData) X(CLEARBUFFERFV, ClearBufferfv) X(CLEARBUFFERUIV, ClearBufferuiv) \
    X(CLIPCONTROL, ClipControl) X(COMPILESHADER, CompileShader) X(CREATEPROGRAM, CreateProgram) \
    X(CREATESHADER, CreateShader) X(DELETEBUFFERS, DeleteBuffers) X(DELETEPROGRAM, DeleteProgram) \
    X(DELETESHADER, DeleteShader) X(DELETETEXTURES, DeleteTextures) \
    X(DELETEVERTEXARRAYS, DeleteVertexArrays) X(DEPTHFUNC, DepthFunc) X(DEPTHMASK, DepthMask) \
    X(DISABLE, Disable) X(DRAWARRAYS, DrawArrays) X(DRAWBUFFERS, DrawBuffers) \
    X(DRAWELEMENTSINSTANCED, DrawElementsInstanced) X(ENABLE, Enable) \
    X(ENABLEVERTEXATTRIBARRAY, EnableVertexAttribArray) X(FINISH, Finish) X(FLUSH, Flush) \
    X(FRAMEBUFFERTEXTURE, FramebufferTexture) X(FRAMEBUFFERTEXTURELAYER, FramebufferTextureLayer) \
    X(FRONTFACE, FrontFace) X(GENBUFFERS, GenBuffers) X(GENERATEMIPMAP, GenerateMipmap) \
    X(GENFRAMEBUFFERS, GenFramebuffers) X(GENSAMPLERS, GenSamplers) X(GENTEXTURES, GenTextures) \
    X(GENVERTEXARRAYS, GenVertexArrays) X(GETERROR, GetError) X(GETINTEGERV, GetIntegerv) \
    X(GETPROGRAMINFOLOG, GetProgramInfoLog) X(GETPROGRAMIV, GetProgramiv) \
    X(GETSHADERINFOLOG, GetShaderInfoLog) X(GETSHADERIV, GetShaderiv) X(GETSTRING, GetString) \
    X(GETSTRINGI, GetStringi) X(GETUNIFORMLOCATION, GetUniformLocation) X(LINKPROGRAM, LinkProgram) \
    X(READBUFFER, ReadBuffer) X(READPIXELS, ReadPixels) X(SAMPLERPARAMETERI, SamplerParameteri) \
    X(SCISSOR, Scissor) X(SHADERSOURCE, ShaderSource) X(TEXIMAGE2D, TexImage2D) \
    X(TEXIMAGE3D, TexImage3D) X(TEXPARAMETERI, TexParameteri) X(UNIFORM1FV, Uniform1fv) \
    X(UNIFORM1I, Uniform1i) X(UNIFORM2FV, Uniform2fv) X(UNIFORM3FV, Uniform3fv) X(UNIFORM4FV, Uniform4fv) \
    X(UNIFORMMATRIX4FV, UniformMatrix4fv) X(USEPROGRAM, UseProgram) \
    X(VERTEXATTRIBDIVISOR, VertexAttribDivisor) X(VERTEXATTRIBIPOINTER, VertexAttribIPointer) \
    X(VERTEXATTRIBPOINTER, VertexAttribPointer) X(VIEWPORT, Viewport) \
    X(DRAWARRAYSINSTANCED, DrawArraysInstanced) X(TEXBUFFER, TexBuffer) X(PIXELSTOREI, PixelStorei) \
    X(TEXSUBIMAGE3D, TexSubImage3D)
// clang-format on

typedef struct GlFunctions {
#define GL_DECLARE(upper, name) PFNGL##upper##PROC name;
    GL_FUNCTIONS(GL_DECLARE)
#undef GL_DECLARE
} GlFunctions;

extern _Thread_local GlFunctions gl;

typedef void (*GlFunction)(void);
typedef GlFunction GlLookup(const char *name);

bool gl_load_functions(GlLookup *lookup, Error *error);
// False if any call has failed since the last check.
bool gl_check(Error *error);
// For work whose result goes to or comes from GL, and that finds no memory. The next check fails as if GL had
// found none.
void gl_note_shortage(void);
// Whether so many bytes are to be had. If not, it notes a shortage.
bool gl_has_room(size_t bytes);

static inline void gl_switch(GLenum capability, bool on) {
    (on ? gl.Enable : gl.Disable)(capability);
}

// An offset into the bound buffer, in the form that GL takes it.
static inline const void *gl_offset(size_t bytes) {
    return (const void *)bytes; // NOLINT(performance-no-int-to-ptr)
}
