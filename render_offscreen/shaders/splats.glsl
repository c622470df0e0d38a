// A splat is a ball, flattened along its normal, that holds its share of a surface. It is drawn as its outline:
// the flat ellipse that covers just what the ball would. So splats leave no hole from any side.
uniform usamplerBuffer splats; // of PackedSplat
uniform vec3 splat_center, splat_reach;

struct Splat {
    vec3 position, normal;
    float radius, flatness; // half its thickness, in radii
    vec4 color;
};

vec4 unpack_bytes(uint word) {
    return vec4((uvec4(word) >> uvec4(0, 8, 16, 24)) & 255u) / 255.0;
}

Splat read_splat(int index) {
    uvec4 words = texelFetch(splats, index);
    vec4 place = vec4((words.xxyy >> uvec4(0, 16, 0, 16)) & 65535u) / 65535.0;
    vec4 shape = unpack_bytes(words.z);
    return Splat(splat_center + splat_reach * (place.xyz * 2.0 - 1.0), normalize(shape.xyz * 2.0 - 1.0),
                 place.w * length(splat_reach), shape.w, unpack_bytes(words.w));
}

// Of a triangle round the unit circle.
vec2 splat_corner(int index) {
    return index == 0 ? vec2(0.0, 2.0) : vec2(index == 1 ? -1.7320508 : 1.7320508, -1.0);
}

vec3 stretch(vec3 v, vec3 along, float factor) {
    return v + along * (dot(v, along) * (factor - 1.0));
}

// Stretched to a unit ball, the outline is a circle that faces the eye, and grows as the eye comes near.
vec3 splat_point(Splat splat, vec3 to_eye, vec2 corner) {
    vec3 sight = stretch(to_eye, splat.normal, 1.0 / splat.flatness) / splat.radius;
#ifndef ORTHOGRAPHIC
    corner *= inversesqrt(max(1.0 - 1.0 / dot(sight, sight), 0.04));
#endif
    sight = normalize(sight);
    vec3 across = normalize(cross(sight, abs(sight.x) < 0.7 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0)));
    vec3 offset = across * corner.x + cross(sight, across) * corner.y;
    return splat.position + stretch(offset, splat.normal, splat.flatness) * splat.radius;
}
