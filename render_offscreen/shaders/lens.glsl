// The camera. Positions are along the world's axes, but measured from the eye.
uniform mat4 to_clip;
uniform vec3 eye;
uniform vec3 lens_right, lens_down, lens_forward;
uniform vec3 ray_corner, ray_across, ray_down;
uniform vec2 target_size;
uniform vec2 depth_terms;

// The point behind a place in the picture: at a depth of 1, or of 0 if the camera is orthographic.
vec3 picture_ray(vec2 uv) {
    return ray_corner + uv.x * target_size.x * ray_across + uv.y * target_size.y * ray_down;
}

#ifdef ORTHOGRAPHIC
float stored_depth(float metres, vec2 terms) {
    return terms.x + terms.y * metres;
}

float depth_in_metres(float stored) {
    return (stored - depth_terms.x) / depth_terms.y;
}

vec3 sight_line(vec3 position, vec3 forward) {
    return forward;
}
#else
float stored_depth(float metres, vec2 terms) {
    return terms.x + terms.y / metres;
}

float depth_in_metres(float stored) {
    return depth_terms.y / (stored - depth_terms.x);
}

vec3 sight_line(vec3 position, vec3 forward) {
    return position * inversesqrt(dot(position, position));
}
#endif
