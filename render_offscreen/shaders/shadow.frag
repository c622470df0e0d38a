// Depth alone. A sphere's is that of the disc through its centre, which casts the same shadow.
#include "surface.glsl"

void main() {
#if defined(SPHERE) && defined(ORTHOGRAPHIC)
    if (dot(v_normal, v_normal) > 1.0) {
        discard;
    }
#elif defined(SPHERE) || defined(CUTOUT)
    Surface s;
    find_surface(s);
#endif
}
