// What model.vert hands on. VARYING is `out` there, and `in` here.
VARYING vec3 v_position;
VARYING vec2 v_uv;
VARYING vec3 v_local_position, v_local_normal;
VARYING vec4 v_vertex_color;
flat VARYING vec4 v_color;
flat VARYING uint v_id;
flat VARYING vec3 v_origin, v_velocity, v_spin;
flat VARYING vec3 v_plane_x, v_plane_y;
flat VARYING float v_radius;
#if defined(BOX) || defined(PLANE)
flat VARYING vec3 v_normal;
#else
VARYING vec3 v_normal; // for a traced sphere: the offset from its centre, in radii
#endif
