// Draws a line wherever the depth bends sharply. 1 / depth is linear across any flat surface.
vec4 effect(vec2 uv) {
    vec3 step = vec3(resolution.y / resolution.x, 1.0, 0.0) / 400.0;
    float here = 1.0 / depth_at(uv);
    float across = 1.0 / depth_at(uv + step.xz) + 1.0 / depth_at(uv - step.xz) - 2.0 * here;
    float down = 1.0 / depth_at(uv + step.zy) + 1.0 / depth_at(uv - step.zy) - 2.0 * here;
    float ink = smoothstep(0.001, 0.003, (abs(across) + abs(down)) / here);
    return vec4(texture(image, uv).rgb * (1.0 - 0.92 * ink), 1.0);
}
