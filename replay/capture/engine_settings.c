#include "replay/capture/engine_settings.h"

#include "sim/formats/scene_json.h"

// The inverse of a timestep such as 1/240 is whole but for rounding.
static const double WHOLE_SLACK = 1e-9;

static void set_rate(json_t *scene, double rate) {
    json_object_del(scene, "rate");
    json_object_del(scene, "timestep");
    if (fabs(rate - round(rate)) <= WHOLE_SLACK * rate) {
        json_object_set_new(scene, "rate", json_integer(llround(rate)));
    } else {
        json_object_set_new(scene, "timestep", json_real(1 / rate));
    }
}

const Scene *scene_with_engine_settings(const Scene *scene, double rate, const Vec3 *gravity, Error *error) {
    if (rate == 0 && !gravity) {
        return scene_retain(scene);
    }
    if (rate != 0 && !(rate >= 1 && rate <= 1e5)) {
        error_set(error, ERROR_INVALID, "rate: expected from 1 to 100000 ticks a second, not %g", rate);
        return NULL;
    }
    json_t *tree = json_copy(source_json(scene->source));
    if (rate != 0) {
        set_rate(tree, rate);
    }
    if (gravity) {
        json_object_set_new(tree, "gravity", json_of_floats(&gravity->x, 3));
    }
    const Scene *changed = scene_from_tree(tree, scene->library, error);
    json_decref(tree);
    return changed;
}
