// Depth alone. A sphere's is that of the disc through its centre, which casts the same shadow.
#include "surface.glsl"

void main() {
#if defined(SPHERE) && defined(ORTHOGRAPHIC)
    vec3 offset = offset_from_center();
    if (dot(offset, offset) > 1.0) {
        discard;
    }
#elif defined(SPHERE)
    Surface s;
    find_surface(s);
    write_depth(s.to_eye * (dot(v_origin, v_origin) / dot(v_origin, s.to_eye)));
#elif defined(CUTOUT) || defined(SPLATS)
    Surface s;
    find_surface(s);
#endif
}
