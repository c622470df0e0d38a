#include "sim/world/body_filter.h"

#include "base/text.h"

static bool fits(const World *world, const Body *body, const char *selector) {
    if (text_equal(body->name, selector) || text_matches(body->name, selector) ||
        (selector[0] == '#' && body_has_tag(body, selector + 1))) {
        return true;
    }
    return body->robot && text_equal(world_body(world, body->robot)->body->robot_traits.name, selector);
}

static bool fits_any(const World *world, const Body *body, List selectors) {
    const char *const *items = selectors.items;
    for (size_t i = 0; i < selectors.count; i++) {
        if (fits(world, body, items[i])) {
            return true;
        }
    }
    return false;
}

bool body_filter_accepts(const BodyFilter *filter, const World *world, const Body *body) {
    const BodyProperties *properties = &body->properties;
    return (filter->sensors || !properties->sensor) &&
           (!filter->excluded_groups || (properties->groups & ~filter->excluded_groups)) &&
           !fits_any(world, body, filter->ignore) &&
           (filter->only.count == 0 || fits_any(world, body, filter->only));
}
