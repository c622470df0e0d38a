// Lights a surface: Lambert and Blinn-Phong, in linear light.
#include "surface.glsl"
#include "shadows.glsl"
#include "sky.glsl"

uniform vec3 ambient;
uniform float reflection;
uniform int sun_count, lamp_count, shadowed_lamp_count;
uniform vec3 to_suns[4], sun_colors[4];
uniform vec4 lamp_places[64]; // w: 1 / range squared
uniform vec4 lamp_colors[64]; // w and the next w: a cone's edge, as a line in the cosine from its axis
uniform vec4 lamp_beams[64];

out vec4 result;

vec3 diffuse = vec3(0.0);
vec3 highlights = vec3(0.0);

void add_light(Surface s, vec3 to_light, vec3 light) {
    light *= max(dot(s.normal, to_light), 0.0);
    diffuse += light;
#ifdef SPECULAR
    vec3 halfway = to_light + s.to_eye;
    float alignment = dot(s.normal, halfway) * inversesqrt(dot(halfway, halfway) + 1e-12);
    highlights += light * pow(max(alignment, 1e-6), s.shininess);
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
        strength *= spot_shadow(index, from_lamp, sqrt(square), s.normal, dot(s.normal, to_lamp));
    }
    add_light(s, to_lamp, lamp_colors[index].rgb * strength);
}

vec3 light_surface(Surface s, vec3 point) {
    diffuse = ambient * (0.75 + 0.25 * s.normal.z);
#ifdef SUN_SHADOWS
    add_light(s, to_suns[0], sun_colors[0] * sun_shadow(point, s.normal, dot(s.normal, to_suns[0])));
#else
    add_light(s, to_suns[0], sun_colors[0]);
#endif
#ifdef MORE_SUNS
    for (int i = 1; i < sun_count; i++) {
        add_light(s, to_suns[i], sun_colors[i]);
    }
#endif
#ifdef SPOT_SHADOWS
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
    diffuse = mix(diffuse, sky_color(reflect(-s.to_eye, s.normal)), reflection);
#endif
    return s.color.rgb * diffuse;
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
#if defined(CHECKERED) && !defined(ORTHOGRAPHIC)
    color = mix(color, sky_horizon, horizon_haze(s.to_eye.z) * s.normal.z * s.normal.z);
#endif
#ifdef FOG
    float clearness = exp2(max(-dot(point, s.to_eye) - fog_terms.x, 0.0) * fog_terms.y);
    color = mix(fog_color * alpha, color, clearness);
#endif
    result = vec4(min(color, 60000.0), alpha);
}
