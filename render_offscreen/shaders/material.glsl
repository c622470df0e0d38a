// What a material's own GLSL sees. It defines `surface`, which may change `s` or discard the pixel; the
// result is then lit like any other surface. Colours are linear.
struct Surface {
    vec3 position;       // in the world
    vec3 local_position; // metres from the model's origin, along its axes
    vec2 uv;
    vec3 to_eye;         // of unit length
    vec3 normal;         // in the world
    vec4 color;          // with the texture applied
    vec3 emissive;
    float specular;
    float shininess;
    float metallic;      // these two take the place of the two above in a physically based material
    float roughness;
};

uniform float time;          // simulated seconds
uniform float parameters[8]; // the material's
uniform sampler2D image;     // the material's texture, if it has one

void surface(inout Surface s);
