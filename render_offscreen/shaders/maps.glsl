// A material's pictures beyond its colour.
uniform sampler2D roughness_map, normal_map, occlusion_map, emission_map;

// For light that strikes head on. See physical.glsl.
vec3 specular_reflectance;
// The share of the light from all round that reaches the surface.
float occlusion = 1.0;

// Where a normal map's red and green point: along the picture to the right, and up it.
mat2x3 tangent_axes(vec3 normal, vec3 point, vec2 uv) {
#ifdef TANGENTS
    vec3 tangent = normalize(v_tangent.xyz - normal * dot(normal, v_tangent.xyz));
    vec3 bitangent = cross(normal, tangent) * v_tangent.w;
#ifdef DOUBLE_SIDED
    tangent = gl_FrontFacing ? tangent : -tangent;
#endif
    return mat2x3(tangent, bitangent);
#else
    // The triangle's own dP/du, made square to the normal; and dP/dv only for its side. That is MikkTSpace's frame,
    // less its averaging at vertices.
    vec3 across = dFdx(point), down = dFdy(point);
    vec2 uv_across = dFdx(uv), uv_down = dFdy(uv);
    float turn = sign(uv_across.x * uv_down.y - uv_across.y * uv_down.x);
    vec3 along_u = (across * uv_down.y - down * uv_across.y) * turn;
    vec3 along_v = (down * uv_across.x - across * uv_down.x) * turn;
    along_u -= normal * dot(normal, along_u);
    vec3 tangent = along_u * inversesqrt(max(dot(along_u, along_u), 1e-36));
    vec3 bitangent = cross(normal, tangent);
    mat2x3 axes = mat2x3(tangent, dot(bitangent, along_v) > 0.0 ? -bitangent : bitangent);
#ifdef DOUBLE_SIDED
    axes *= gl_FrontFacing ? 1.0 : -1.0;
#endif
    return axes;
#endif
}

void apply_maps(inout Surface s, vec3 point) {
    specular_reflectance = f_specular_color;
#if defined(ROUGHNESS_MAP) && defined(SPECULAR_GLOSS)
    vec4 gloss = texture(roughness_map, MAP_UV(1));
    specular_reflectance *= linear_from_srgb(gloss.rgb);
    s.roughness = 1.0 - (1.0 - s.roughness) * gloss.a;
#elif defined(ROUGHNESS_MAP)
    vec4 finish = texture(roughness_map, MAP_UV(1));
    s.roughness *= finish.g;
    s.metallic *= finish.b;
#endif
#ifdef NORMAL_MAP
    vec3 bump = texture(normal_map, MAP_UV(2)).xyz * 2.0 - 1.0;
    s.normal = normalize(tangent_axes(s.normal, point, MAP_UV(2)) * (bump.xy * f_finish.z) + s.normal * bump.z);
#endif
#ifdef OCCLUSION_MAP
    occlusion = mix(1.0, texture(occlusion_map, MAP_UV(3)).r, f_finish.w);
#endif
#ifdef EMISSION_MAP
    s.emissive *= texture(emission_map, MAP_UV(4)).rgb;
#endif
}
