// What a depth or segmentation camera reads, in the order of SENSOR_OUTPUTS.
#include "surface.glsl"

layout(location = 0) out float depth;
layout(location = 1) out uint id;
layout(location = 2) out vec4 normal;

void main() {
    Surface s;
    vec3 point = find_surface(s);
    write_depth(point);
    depth = dot(point, f_lens_forward);
    id = v_id;
    normal = vec4(s.normal * mat3(lens_right, lens_down, lens_forward), 0.0);
}
