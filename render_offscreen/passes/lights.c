#include "render_offscreen/passes/lights.h"

#include "sim/math/srgb.h"

static bool place_light(const Snapshot *snapshot, const Light *light, PlacedLight *placed) {
    const BodyState *carrier = light->mount ? snapshot_find_body(snapshot, light->mount) : NULL;
    Pose pose = carrier ? carrier->pose : pose_identity();
    *placed = (PlacedLight){light, pose_apply(pose, light->position),
                            vec3_normalize(quat_rotate(pose.rotation, light->direction)),
                            vec3_scale(srgb_color_to_linear(light->color), light->intensity)};
    return (carrier || !light->mount) && light->intensity > 0 && vec3_is_finite(placed->position);
}

static void add_sun(Lights *lights, PlacedLight sun) {
    size_t place = lights->sun_count++;
    if (place > 0 && sun.light->shadows && !lights->suns[0].light->shadows) {
        lights->suns[place] = lights->suns[0];
        place = 0;
    }
    lights->suns[place] = sun;
}

// Tests the sphere round the item against the lamp's cone.
static bool beam_touches(const PlacedLight *lamp, Extent extent) {
    if (lamp->light->type != LIGHT_SPOT) {
        return true;
    }
    float angle = lamp->light->angle_deg * (float)RADIANS_PER_DEGREE;
    Vec3 offset = vec3_sub(extent.center, lamp->position);
    float aside = vec3_length(vec3_cross(offset, lamp->direction));
    return aside * cosf(angle) - vec3_dot(offset, lamp->direction) * sinf(angle) <= vec3_length(extent.half);
}

static void find_reach(Lights *lights, const CellTree *cells) {
    const RenderScene *scene = cells->scene;
    lights->reaching = NEW_ARRAY(LampSet, scene->items.count);
    ItemList near = {0};
    for (size_t index = 0; index < lights->lamp_count; index++) {
        const PlacedLight *lamp = &lights->lamps[index];
        near.count = 0;
        cell_tree_find_near(cells, lamp->position, lamp->light->range, &near);
        for (size_t i = 0; i < near.count; i++) {
            bool is_lit = beam_touches(lamp, scene->items.items[near.items[i]].extent);
            lights->reaching[near.items[i]] |= (LampSet)is_lit << index;
        }
        for (size_t i = 0; i < scene->planes.count; i++) {
            const Affine *plane = &scene->items.items[scene->planes.items[i]].transform;
            float height = vec3_dot(vec3_sub(lamp->position, plane->origin), plane_normal(plane));
            lights->reaching[scene->planes.items[i]] |= (LampSet)(height > 0 && height < lamp->light->range)
                                                        << index;
        }
    }
    ARRAY_FREE(&near);
}

static void add_lamp(Lights *lights, PlacedLight lamp) {
    size_t place = lights->lamp_count++;
    if (lamp.light->shadows && lights->shadowed_lamp_count < MAX_SHADOWED_LAMPS) {
        lights->lamps[place] = lights->lamps[lights->shadowed_lamp_count];
        place = lights->shadowed_lamp_count++;
    }
    lights->lamps[place] = lamp;
}

void lights_gather(Lights *lights, const Snapshot *snapshot, const Frustum *frustum, const CellTree *cells) {
    List all = snapshot->stage->lights;
    PlacedLight *placed = NEW_ARRAY(PlacedLight, all.count);
    SortList by_distance = {0};
    for (uint32_t i = 0; i < all.count; i++) {
        const Light *light = (const Light *)all.items + i;
        if (!place_light(snapshot, light, &placed[i])) {
            continue;
        }
        Extent reach = {placed[i].position, {light->range, light->range, light->range}};
        if (light->type == LIGHT_SUN) {
            add_sun(lights, placed[i]);
        } else if (frustum_clip(frustum, reach, FRUSTUM_ALL_SIDES) != FRUSTUM_OUTSIDE) {
            float distance = vec3_length(vec3_sub(reach.center, frustum->eye)) - light->range;
            ARRAY_PUSH(&by_distance, (SortEntry){sort_key_of_float(distance), i});
        }
    }
    sort_by_key(&by_distance);
    for (size_t i = 0; i < MIN(by_distance.count, MAX_LAMPS); i++) {
        add_lamp(lights, placed[by_distance.items[i].index]);
    }
    if (lights->lamp_count > 0) {
        find_reach(lights, cells);
    }
    ARRAY_FREE(&by_distance);
    free(placed);
}

void lights_free(Lights *lights) {
    free(lights->reaching);
}

void lights_set_sun_uniforms(const Lights *lights, GLuint program) {
    Vec3 directions[STAGE_MAX_SUNS] = {{0, 0, 1}};
    Vec3 colors[STAGE_MAX_SUNS] = {0};
    for (size_t i = 0; i < lights->sun_count; i++) {
        directions[i] = vec3_scale(lights->suns[i].direction, -1);
        colors[i] = lights->suns[i].color;
    }
    uniform_vec3(program, "to_sun", directions[0]);
    uniform_vec3(program, "sun_color", colors[0]);
    uniform_int(program, "other_sun_count", (int)lights->sun_count - 1);
    uniform_vec3s(program, "to_other_suns", directions + 1, STAGE_MAX_SUNS - 1);
    uniform_vec3s(program, "other_sun_colors", colors + 1, STAGE_MAX_SUNS - 1);
}

void lights_set_lamp_uniforms(const Lights *lights, LampSet lamps, Vec3 eye, GLuint program) {
    Vec4 places[MAX_LAMPS];
    Vec4 colors[MAX_LAMPS];
    Vec4 beams[MAX_LAMPS];
    size_t count = 0;
    for (; lamps; lamps &= lamps - 1, count++) {
        const PlacedLight *lamp = &lights->lamps[__builtin_ctzll(lamps)];
        const Light *light = lamp->light;
        places[count] = (Vec4){vec3_sub(lamp->position, eye), 1 / (light->range * light->range)};
        colors[count] = (Vec4){lamp->color, 0};
        beams[count] = (Vec4){lamp->direction, 1};
        if (light->type == LIGHT_SPOT) {
            float angle = light->angle_deg * (float)RADIANS_PER_DEGREE;
            colors[count].w = 1 / MAX(cosf(angle * (1 - light->softness)) - cosf(angle), 1e-5f);
            beams[count].w = -cosf(angle) * colors[count].w;
        }
    }
    uniform_int(program, "lamp_count", (int)count);
    uniform_vec4s(program, "lamp_places", places, count);
    uniform_vec4s(program, "lamp_colors", colors, count);
    uniform_vec4s(program, "lamp_beams", beams, count);
}
