// What an effect's own GLSL sees. It defines `effect`, which gives the linear colour at `uv`, where (0, 0)
// is the picture's top left corner and (1, 1) its bottom right.
uniform sampler2D image;        // the pass's `input`
uniform sampler2D second_image; // its `second_input`
uniform vec2 resolution;        // of those, in pixels
uniform float time;             // simulated seconds
uniform float parameters[8];    // the pass's

// Metres along the optical axis; the camera's `far` where nothing is.
float depth_at(vec2 uv);

vec4 effect(vec2 uv);
