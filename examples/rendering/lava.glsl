// Dark crust with glowing cracks that drift. parameters[0] is the number of waves a metre.
void surface(inout Surface s) {
    vec3 p = s.local_position * parameters[0];
    p += 0.9 * sin(p.yzx * 1.3 + time);
    p += 0.4 * sin(p.zxy * 2.7 - time);
    float crack = 1.0 - smoothstep(0.0, 0.45, abs(sin(p.x) + sin(p.y) + sin(p.z)));
    s.color.rgb = vec3(0.05, 0.04, 0.04);
    s.emissive = vec3(1.6, 0.35 * crack + 0.05, 0.02) * crack;
}
