// Finds the point of a model that a pixel shows, and what it is made of, for every kind of pass.
#include "lens.glsl"
#include "material.glsl"
#include "srgb.glsl"
#include "varyings.glsl"

#if defined(MAPPED) && !defined(TILED)
#define MAP_UV(kind) v_map_uv##kind
#else
#define MAP_UV(kind) s.uv
#endif

// A scene's own GLSL is linked with this, so a variant defines no name that it does not need.
#ifdef PHYSICAL
#include "maps.glsl"
#endif
#if defined(NORMAL_MAP) || defined(FACE_NORMALS)
vec3 bare_normal; // before any map or shader has bent it
#endif

#if defined(SPHERE)
// From the centre to where the pixel's ray is as deep, in radii.
vec3 offset_from_center() {
    vec2 pixels = floor(v_pixel) - v_center_pixel;
    return pixels.x * v_radii_across + pixels.y * v_radii_down;
}

vec3 find_point(inout Surface s) {
    vec3 offset = offset_from_center();
    // Of any length, so that its two roots can be taken side by side.
#ifdef ORTHOGRAPHIC
    vec3 ray = f_lens_forward;
#else
    vec3 ray = v_center_in_radii + offset;
#endif
    float ray_square = dot(ray, ray);
    float along = dot(offset, ray);
    float square = along * along - ray_square * (dot(offset, offset) - 1.0);
    if (square < 0.0) {
        discard;
    }
    float to_unit = inversesqrt(ray_square);
    s.to_eye = ray * -to_unit;
    s.normal = offset + s.to_eye * (to_unit * (along + sqrt(square)));
    return v_origin + s.normal * v_radius;
}
#elif defined(PLANE)
vec3 find_point(inout Surface s) {
    float depth = 1.0 / max(v_local_position.z, 1e-12);
    vec3 point = v_position * depth;
    s.normal = v_normal;
    s.to_eye = -sight_line(v_position, f_lens_forward);
    s.local_position = vec3(v_local_position.xy * depth, 0.0);
    s.uv = vec2(s.local_position.x, -s.local_position.y) * f_uv_scale;
    return point;
}
#else
vec3 find_point(inout Surface s) {
#ifdef SPLATS
    if (dot(v_in_splat, v_in_splat) > 1.0) {
        discard;
    }
#endif
#if defined(BOX)
    s.normal = v_normal;
#elif defined(FACE_NORMALS)
    // Rows run down the picture, so this faces the eye. Scaling first keeps a tiny mesh's from vanishing.
    s.normal = normalize(cross(dFdy(v_position) * 1e6, dFdx(v_position) * 1e6));
#else
    s.normal = v_normal * inversesqrt(max(dot(v_normal, v_normal), 1e-12));
#endif
#if defined(DOUBLE_SIDED) && !defined(FACE_NORMALS)
    s.normal = gl_FrontFacing ? s.normal : -s.normal;
#endif
    s.to_eye = -sight_line(v_position, f_lens_forward);
    s.local_position = v_local_position;
#ifdef TILED
    vec3 facing = abs(v_local_normal);
    vec3 at = v_local_position;
    vec2 upright = facing.x > facing.y ? vec2(at.y * sign(v_local_normal.x), -at.z)
                                       : vec2(-at.x * sign(v_local_normal.y), -at.z);
    s.uv = (facing.z >= max(facing.x, facing.y) ? vec2(at.x, -at.y) : upright) * f_uv_scale;
#else
    s.uv = v_uv;
#endif
    return v_position;
}
#endif

#ifdef CHECKERED
// From -1 to 1, in squares of side 1 that fade where a pixel is too large to show them.
float checker(vec2 place, vec2 pixel_size) {
    vec2 ramp = abs(fract(place * 0.5 - 0.25) - 0.5) * 4.0 - 1.0;
    vec2 wave = clamp(ramp / pixel_size, -1.0, 1.0) * clamp(1.5 - 1.5 * pixel_size, 0.0, 1.0);
    return wave.x * wave.y;
}
#endif

// Returns the point, measured from the eye.
vec3 find_surface(out Surface s) {
    s = Surface(vec3(0.0), vec3(0.0), vec2(0.0), vec3(0.0), vec3(0.0), v_color,
                f_emissive, f_specular, f_shininess, f_finish.x, f_finish.y);
    vec3 point = find_point(s);
    s.position = eye + point;
#if defined(NORMAL_MAP) || defined(FACE_NORMALS)
    bare_normal = s.normal;
#endif
#ifdef TEXTURED
    s.color *= texture(image, MAP_UV(0));
#endif
#ifdef PHYSICAL
    apply_maps(s, point);
#endif
#ifdef VERTEX_COLORS
    s.color *= v_vertex_color;
#endif
#ifdef CHECKERED
    vec2 place = s.local_position.xy;
    vec2 pixel_size = fwidth(place) + 1e-9;
    s.color.rgb *= 1.0 + 0.09 * checker(place, pixel_size) + 0.025 * checker(place * 10.0, pixel_size * 40.0);
#endif
#ifdef USER_SURFACE
    surface(s);
    s.normal = normalize(s.normal);
#endif
#ifdef CUTOUT
    if (s.color.a < f_cutoff) {
        discard;
    }
#endif
    return point;
}

// A traced sphere's depth is not that of the window it is drawn on.
void write_depth(vec3 point) {
#ifdef SPHERE
    gl_FragDepth = stored_depth(dot(point, f_lens_forward), f_depth_terms);
#endif
}
