// Lights a surface: Lambert and Blinn-Phong, or as physical.glsl has it, in linear light.
#include "surface.glsl"
#include "light.glsl"
#include "shadows.glsl"
#include "sky.glsl"

#ifdef ENVIRONMENT
#define AMBIENT_LIGHT(normal) environment_light(normal, 1.0)
#else
#define AMBIENT_LIGHT(normal) (f_ambient * openness(normal, f_sky_up.xyz))
#endif

#ifdef PHYSICAL
#include "physical.glsl"
#endif

uniform int other_sun_count, lamp_count, shadowed_lamp_count;
uniform vec3 to_other_suns[3], other_sun_colors[3];
uniform vec4 lamp_places[64]; // w: 1 / range squared
uniform vec4 lamp_colors[64]; // w and the next w: a cone's edge, as a line in the cosine from its axis
uniform vec4 lamp_beams[64];

out vec4 result;

vec3 diffuse = vec3(0.0);
vec3 highlights = vec3(0.0);

void add_light(Surface s, vec3 to_light, vec3 light) {
    light *= max(dot(s.normal, to_light), 0.0);
#ifdef PHYSICAL
    reflected += light * reflect_light(s, to_light);
#else
    diffuse += light;
#ifdef SPECULAR
    highlights += light * highlight(s.normal, to_light, s.to_eye, s.shininess);
#endif
#endif
}

void add_lamp(Surface s, vec3 point, int index, bool is_shadowed) {
    vec3 from_lamp = point - lamp_places[index].xyz;
    float square = dot(from_lamp, from_lamp) + 1e-6;
    vec3 to_lamp = -from_lamp * inversesqrt(square);
    float reach = square * lamp_places[index].w;
    float window = max(1.0 - reach * reach, 0.0);
    float cone = clamp(lamp_beams[index].w - lamp_colors[index].w * dot(to_lamp, lamp_beams[index].xyz), 0.0, 1.0);
    float strength = window * window * cone * cone * (3.0 - 2.0 * cone) / square;
    if (is_shadowed) {
#ifdef NORMAL_MAP
        strength *= lamp_shadow(index, from_lamp, shadow_lift(bare_normal, to_lamp) * sqrt(square));
#else
        strength *= lamp_shadow(index, from_lamp, shadow_lift(s.normal, to_lamp) * sqrt(square));
#endif
    }
    add_light(s, to_lamp, lamp_colors[index].rgb * strength);
}

float sunshine(Surface s, vec3 point) {
#if !defined(SUN_SHADOWS)
    return 1.0;
#elif defined(SPHERE)
    // Its lit half lies in front of the disc that casts its shadow, so it needs no lift.
    return sun_shadow(vec4(apply_rows(f_sun_rows, vec4(point, 1.0)), dot(point, f_lens_forward)), vec3(0.0));
#elif defined(FACE_NORMALS)
    return sun_shadow(v_sun_place, apply_rows(f_sun_rows, vec4(shadow_lift(bare_normal, f_to_sun), 0.0)));
#else
    return sun_shadow_here();
#endif
}

vec3 light_surface(Surface s, vec3 point) {
    diffuse = AMBIENT_LIGHT(s.normal);
#ifdef PHYSICAL
    start_physical(s);
    reflected = reflect_surroundings(s, mirrored_light(s), diffuse) * occlusion;
#endif
    add_light(s, f_to_sun, f_sun_color * sunshine(s, point));
#ifdef MORE_SUNS
    for (int i = 0; i < other_sun_count; i++) {
        add_light(s, to_other_suns[i], other_sun_colors[i]);
    }
#endif
#ifdef LAMP_SHADOWS
    for (int i = 0; i < shadowed_lamp_count; i++) {
        add_lamp(s, point, i, true);
    }
#endif
#ifdef LAMPS
    for (int i = shadowed_lamp_count; i < lamp_count; i++) {
        add_lamp(s, point, i, false);
    }
#endif
#ifdef REFLECTIVE
    diffuse = mix(diffuse, sky_color(reflect(-s.to_eye, s.normal)), f_reflection);
#endif
#ifdef PHYSICAL
    return reflected;
#else
    return s.color.rgb * diffuse;
#endif
}

void main() {
    Surface s;
    vec3 point = find_surface(s);
    write_depth(point);
#ifdef BLENDED
    float alpha = clamp(s.color.a, 0.0, 1.0);
#else
    float alpha = 1.0;
#endif
#ifdef UNLIT
    vec3 color = s.color.rgb * alpha;
#else
    // Alpha is multiplied in here, so that glass keeps its highlights.
    vec3 color = light_surface(s, point) * alpha;
    color += highlights * s.specular;
#endif
#ifdef EMISSIVE
    color += s.emissive * alpha;
#endif
#if defined(CHECKERED) && !defined(ORTHOGRAPHIC) && !defined(ENVIRONMENT)
    color = mix(color, f_sky_horizon, horizon_haze(s.to_eye.z) * s.normal.z * s.normal.z);
#endif
#ifdef FOG
    float clearness = exp2(max(-dot(point, s.to_eye) - f_fog_terms.x, 0.0) * f_fog_terms.y);
    color = mix(f_fog_color * alpha, color, clearness);
#endif
    result = vec4(encode_for_target(min(color, 60000.0)), alpha);
}
