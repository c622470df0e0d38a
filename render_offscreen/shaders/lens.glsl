// The camera. Positions are along the world's axes, but measured from the eye.
uniform mat4 to_clip;
uniform vec3 eye;
uniform vec3 lens_right, lens_down, lens_forward;
uniform vec3 ray_corner, ray_across, ray_down;
uniform vec2 target_size;
uniform vec2 depth_terms;

// The point behind a pixel: at a depth of 1, or of 0 if the camera is orthographic.
vec3 pixel_ray(vec2 pixel) {
    return ray_corner + pixel.x * ray_across + pixel.y * ray_down;
}

#ifdef ORTHOGRAPHIC
float stored_depth(float metres) {
    return depth_terms.x + depth_terms.y * metres;
}

float depth_in_metres(float stored) {
    return (stored - depth_terms.x) / depth_terms.y;
}

vec3 sight_line(vec3 position) {
    return lens_forward;
}
#else
float stored_depth(float metres) {
    return depth_terms.x + depth_terms.y / metres;
}

float depth_in_metres(float stored) {
    return depth_terms.y / (stored - depth_terms.x);
}

vec3 sight_line(vec3 position) {
    return position * inversesqrt(dot(position, position));
}
#endif
