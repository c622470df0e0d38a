// The world panel's presets, actuators with their sliders, sensors and tendons.
#include <math.h>

#include "base/text.h"
#include "server/pages/widgets.h"
#include "server/pages/world_panels.h"

enum {
    READINGS_A_PAGE = 40,
    MOST_SHOWN_VALUES = 7
};

static bool is_plotted(Page *page, const char *kind, const json_t *item) {
    return text_equal(page_query(page, kind, ""), text_at(item, "name"));
}

// Opens its section and first row. `badge` is its kind or type.
static void begin_reading(Page *page, const char *kind, const json_t *item, const char *badge,
                          bool can_plot) {
    const char *name = text_at(item, "name");
    html(page->out, "<section class=\"%s\"><div class=\"row\"><h2 class=\"clipped\">", kind);
    if (can_plot) {
        html(page->out, "<a href=\"%s\" title=\"Plot it\">%s</a>",
             page_url_with(page, kind, is_plotted(page, kind, item) ? NULL : name), name);
    } else {
        html(page->out, "%s", name);
    }
    html(page->out, "</h2><span class=\"badge\">%s</span><span class=\"grow number\">", badge);
}

static void end_reading(Page *page, const char *kind, const json_t *item, const char *field) {
    if (is_plotted(page, kind, item)) {
        write_plot(page, page_url(page, "%s=%s&field=%s", kind, text_at(item, "name"), field));
    }
    html(page->out, "</section>");
}

static void write_control_slider(Page *page, const json_t *actuator) {
    const char *name = text_at(actuator, "name");
    const json_t *range = json_object_get(actuator, "control_range");
    double control = number_at(actuator, "control");
    double reach = MAX(M_PI, fabs(control));
    html(page->out,
         "<input class=\"changes\" type=\"range\" name=\"control\" data-motor=\"%s\" min=\"%.7g\" "
         "max=\"%.7g\" "
         "step=\"any\" value=\"%.7g\" data-target=\"%.7g\" aria-label=\"Control of %s\">",
         name, range ? json_number_value(json_array_get(range, 0)) : -reach,
         range ? json_number_value(json_array_get(range, 1)) : reach, control, control, name);
}

static void write_actuator(Page *page, const WorldView *world, const json_t *actuator) {
    begin_reading(page, "actuator", actuator, "actuator", true);
    html(page->out, "<output>%s</output> <small>force %.2f</small></span></div>",
         format_number(page, number_at(actuator, "control")), rounded(number_at(actuator, "force"), 100));
    if (world->can_change) {
        write_control_slider(page, actuator);
    }
    end_reading(page, "actuator", actuator, "force");
}

// A ray that meets nothing reads -1.
static void write_scan(Page *page, const json_t *values) {
    size_t hits = 0;
    double nearest = INFINITY;
    for (size_t i = 0; i < json_array_size(values); i++) {
        double distance = json_number_value(json_array_get(values, i));
        hits += distance >= 0;
        nearest = distance >= 0 ? MIN(nearest, distance) : nearest;
    }
    html(page->out, "%zu of %zu rays hit", hits, json_array_size(values));
    if (hits > 0) {
        html(page->out, " <small>nearest %.3f</small>", nearest);
    }
}

static void write_sensor(Page *page, const WorldView *world, const json_t *sensor) {
    (void)world;
    const json_t *values = json_object_get(sensor, "value");
    bool is_short = json_array_size(values) <= MOST_SHOWN_VALUES;
    begin_reading(page, "sensor", sensor, text_at(sensor, "type"), is_short);
    if (json_is_null(json_array_get(values, 0))) {
        html(page->out, "<span class=\"muted\">what it reads is gone</span>");
    } else if (!is_short) {
        write_scan(page, values);
    } else {
        for (size_t i = 0; i < json_array_size(values); i++) {
            html(page->out, "%s%.3f", i > 0 ? ", " : "",
                 rounded(json_number_value(json_array_get(values, i)), 1000));
        }
    }
    html(page->out, "</span></div>");
    end_reading(page, "sensor", sensor, "value");
}

static void write_tendon(Page *page, const WorldView *world, const json_t *tendon) {
    (void)world;
    begin_reading(page, "tendon", tendon, "tendon", true);
    html(page->out, "%.3f <small>at %.2f/s</small></span></div>", rounded(number_at(tendon, "length"), 1000),
         rounded(number_at(tendon, "velocity"), 100));
    end_reading(page, "tendon", tendon, "length");
}

static void write_presets(Page *page, const json_t *readings) {
    html(page->out, "<section class=\"changes\"><div class=\"row\"><h2>Presets</h2>");
    FOR_EACH_AT(preset, readings, "presets") {
        html(page->out, "<button data-preset=\"%s\">%s</button>", json_string_value(preset),
             json_string_value(preset));
    }
    html(page->out, "</div></section>");
}

bool write_readings_tab(Page *page, const WorldView *world) {
    static const struct {
        const char *key;
        void (*write)(Page *page, const WorldView *world, const json_t *item);
    } kinds[] = {{"sensors", write_sensor}, {"actuators", write_actuator}, {"tendons", write_tendon}};
    Paging paging;
    const json_t *readings = paging_read(page, READINGS_A_PAGE, &paging)
                                 ? page_fetch(page, "%r/readings?%r", world->api, world->moment)
                                 : NULL;
    if (!readings) {
        return false;
    }
    html(page->out, "<div class=\"scroller\">");
    if (world->can_change && count_at(readings, "presets") > 0) {
        write_presets(page, readings);
    }
    size_t total = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        FOR_EACH_AT(item, readings, kinds[i].key) {
            if (paging_shows(paging, total++)) {
                kinds[i].write(page, world, item);
            }
        }
    }
    if (total == 0) {
        write_empty_state(page, "No sensors or actuators", "Add sensors to the scene, or open an MJCF model.",
                          "\"sensors\": [{\"name\": \"imu\", \"type\": \"gyro\", \"body\": \"crate\"}]");
    }
    html(page->out, "</div>");
    write_pager(page, paging, (int64_t)total);
    return true;
}
