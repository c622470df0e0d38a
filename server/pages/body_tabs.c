// The world panel's table of bodies, and its details of one.
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "server/pages/widgets.h"
#include "server/pages/world_panels.h"

enum {
    BODIES_A_PAGE = 50,
    CONTACTS_TO_SHOW = 24
};

static double component(const json_t *vector, size_t index) {
    return json_number_value(json_array_get(vector, index));
}

static const char *activity_of(const json_t *body) {
    if (!text_equal(text_at(body, "motion"), "dynamic")) {
        return text_at(body, "motion");
    }
    return flag_at(body, "sleeping") ? "asleep" : "awake";
}

static void write_body_row(Page *page, const json_t *body) {
    const char *name = text_at(body, "name");
    html(page->out,
         "<tr aria-current=\"%s\"><td class=\"number muted\">%" PRId64 "</td><td class=\"clipped\">"
         "<i class=\"dot %s\" title=\"%s\"></i>",
         text_equal(name, page_query(page, "select", "")) ? "true" : "false", int_at(body, "id"),
         activity_of(body), activity_of(body));
    write_body_link(page, name);
    html(page->out, "</td>");
    for (size_t axis = 0; axis < 3; axis++) {
        html(page->out, "<td class=\"number figure\">%.2f</td>",
             rounded(component(json_object_get(body, "position"), axis), 100));
    }
    const json_t *velocity = json_object_get(body, "velocity");
    html(page->out, "<td class=\"number figure\">%.2f</td></tr>",
         hypot(hypot(component(velocity, 0), component(velocity, 1)), component(velocity, 2)));
}

static void write_body_table(Page *page, const json_t *list, const char *sort) {
    html(page->out, "<table id=\"bodies\"><thead><tr>");
    write_sort_header(page, "Id", "id", sort, "number");
    write_sort_header(page, "Name", "name", sort, "");
    write_sort_header(page, "x", "x", sort, "number");
    write_sort_header(page, "y", "y", sort, "number");
    write_sort_header(page, "z", "z", sort, "number");
    write_sort_header(page, "m/s", "speed", sort, "number");
    html(page->out, "</tr></thead><tbody>");
    FOR_EACH_AT(body, list, "bodies") {
        write_body_row(page, body);
    }
    html(page->out, "</tbody></table>");
}

bool write_bodies_tab(Page *page, const WorldView *world) {
    const char *search = page_query(page, "search", "");
    const char *sort = page_query(page, "sort", "id");
    Paging paging;
    if (!paging_read(page, BODIES_A_PAGE, &paging)) {
        return false;
    }
    bool is_descending = sort[0] == '-';
    const json_t *list = page_fetch(page, "%r/bodies?%rsearch=%s&sort=%s&order=%s&offset=%d&limit=%d",
                                    world->api, world->moment, search, sort + is_descending,
                                    is_descending ? "desc" : "asc", paging.offset, paging.limit);
    if (!list) {
        return false;
    }
    int64_t total = int_at(list, "total");
    html(page->out,
         "<div class=\"bar\"><input id=\"search\" class=\"grow\" type=\"search\" name=\"search\" "
         "form=\"settings\" value=\"%s\" placeholder=\"Search bodies\" aria-label=\"Search bodies\" "
         "autocomplete=\"off\"><small>%s</small></div><div class=\"scroller\">",
         search, format_counted(page, total, "body"));
    if (total > 0) {
        write_body_table(page, list, sort);
    } else if (*search) {
        write_empty_state(page, "No body matches", "Try a shorter part of the name.", NULL);
    } else {
        write_empty_state(page, "No bodies yet",
                          "Add one with Place in the toolbar, or open a scene from Files.", NULL);
    }
    html(page->out, "</div>");
    write_pager(page, paging, total);
    return true;
}

// A key of the `set` command, and the member of a body's details that it shows.
typedef struct EditableKey {
    const char *key, *label, *unit;
} EditableKey;

static void write_number_input(Page *page, const EditableKey *property, const char *axis, double value) {
    // The exact value lets a script change one component of a vector without rounding the others.
    html(page->out,
         "<input name=\"%s\" value=\"%.7g\" data-exact=\"%.9g\" inputmode=\"decimal\" autocomplete=\"off\" "
         "aria-label=\"%s%s\">",
         property->key, *axis ? rounded(value, 1000) : value, value, property->label, axis);
}

static void write_property(Page *page, const EditableKey *property, const json_t *value) {
    static const char *const axes[] = {" x", " y", " z"};
    if (!value) {
        return;
    }
    html(page->out, "<span>%s <small>%s</small></span>", property->label, property->unit);
    if (json_is_boolean(value)) {
        html(page->out, "<input type=\"checkbox\" name=\"%s\" aria-label=\"%s\" %s>", property->key,
             property->label, json_is_true(value) ? "checked" : "");
    } else if (json_is_string(value)) {
        html(page->out, "<input type=\"color\" name=\"%s\" aria-label=\"%s\" value=\"%s\">", property->key,
             property->label, json_string_value(value));
    } else if (json_is_null(value)) {
        html(page->out,
             "<label class=\"unset\">auto<input type=\"color\" name=\"%s\" aria-label=\"%s\"></label>",
             property->key, property->label);
    } else if (json_is_array(value)) {
        for (size_t axis = 0; axis < COUNT_OF(axes); axis++) {
            write_number_input(page, property, axes[axis], component(value, axis));
        }
    } else {
        write_number_input(page, property, "", json_number_value(value));
    }
}

// Roll, pitch and yaw about the fixed X, Y and Z axes, as the key `euler_deg` takes them.
static json_t *euler_degrees(const json_t *rotation) {
    double x = component(rotation, 0);
    double y = component(rotation, 1);
    double z = component(rotation, 2);
    double w = component(rotation, 3);
    double sine = CLAMP(2 * (w * y - z * x), -1, 1);
    // Looking straight up or down, roll and yaw turn about the same axis, so yaw takes it all.
    bool is_locked = fabs(sine) > 1 - 1e-7;
    double roll = is_locked ? 0 : atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y));
    double yaw = is_locked ? 2 * atan2(z, w) : atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z));
    return json_pack("[f,f,f]", roll * 180 / M_PI, asin(sine) * 180 / M_PI, yaw * 180 / M_PI);
}

// As "#rrggbb", which is all that a colour input takes; null if the body has none of its own.
static json_t *hex_color(Page *page, const json_t *color) {
    if (json_is_array(color)) {
        return json_string(page_text(page, "#%02lx%02lx%02lx", lround(component(color, 0) * 255),
                                     lround(component(color, 1) * 255), lround(component(color, 2) * 255)));
    }
    return json_is_string(color) ? json_string(page_text(page, "%.7s", json_string_value(color)))
                                 : json_null();
}

static void write_properties(Page *page, const WorldView *world, const json_t *body,
                             const EditableKey *properties, const char *layout) {
    html(page->out, "<section><fieldset class=\"fields %s\" %s>", layout,
         world->can_change ? "" : "disabled");
    for (const EditableKey *property = properties; property->key; property++) {
        write_property(page, property, json_object_get(body, property->key));
    }
    html(page->out, "</fieldset></section>");
}

static void write_history(Page *page, const char *name) {
    static const char *const fields[][2] = {
        {"position", "Position"}, {"velocity", "Velocity"}, {"angular_velocity", "Spin"}};
    const char *chosen = page_query(page, "plot", fields[0][0]);
    html(page->out, "<section class=\"scripted\"><div class=\"row\"><h2 class=\"grow\">Over time</h2><div "
                    "class=\"segments\">");
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        write_choice(page, "plot", i == 0 ? NULL : fields[i][0], fields[i][1]);
    }
    html(page->out, "</div></div>");
    write_plot(page, page_url(page, "body=%s&field=%s", name, chosen));
    html(page->out, "</section>");
}

static void write_contacts(Page *page, const json_t *body) {
    size_t count = count_at(body, "contacts");
    html(page->out, "<section><h2>Contacts <small>%s</small></h2>",
         count ? format_count(page, (int64_t)count) : "none");
    if (count > 0) {
        html(page->out, "<table><tbody>");
    }
    for (size_t i = 0; i < MIN(count, CONTACTS_TO_SHOW); i++) {
        const json_t *contact = json_array_get(json_object_get(body, "contacts"), i);
        const json_t *point = json_object_get(contact, "point");
        bool is_first = text_equal(text_at(contact, "a"), text_at(body, "name"));
        html(page->out, "<tr><td class=\"clipped\">");
        write_body_link(page, text_at(contact, is_first ? "b" : "a"));
        html(page->out,
             "</td><td class=\"number figure\">at %.2f, %.2f, %.2f</td><td class=\"number figure\">%.3g "
             "N·s<br><small>friction %.3g</small></td></tr>",
             rounded(component(point, 0), 100), rounded(component(point, 1), 100),
             rounded(component(point, 2), 100), number_at(contact, "impulse"),
             rounded(length_at(contact, "friction_impulse"), 1e6));
    }
    if (count > 0) {
        html(page->out, "</tbody></table>");
    }
    html(page->out, "</section>");
}

static void write_clips(Page *page, const WorldView *world, const json_t *body) {
    const json_t *clips = json_object_get(body, "clips");
    if (!clips) {
        return;
    }
    html(page->out, "<section><h2>Clips</h2><div class=\"row\">");
    for (size_t i = 0; i < json_array_size(clips); i++) {
        const json_t *clip = json_array_get(clips, i);
        html(page->out, "<button data-clip=\"%s\" aria-pressed=\"%s\" %s>%s</button>", text_at(clip, "name"),
             number_at(clip, "weight") > 0 ? "true" : "false", world->can_change ? "" : "disabled",
             text_at(clip, "name"));
    }
    html(page->out, "</div></section>");
}

static void write_body_heading(Page *page, const WorldView *world, const json_t *body) {
    html(page->out,
         "<div class=\"bar\"><h2 id=\"body-name\" class=\"clipped\">%s</h2><span class=\"badge "
         "%s\">%s</span>"
         "<span class=\"grow\"></span>",
         text_at(body, "name"), text_equal(activity_of(body), "awake") ? "good" : "", activity_of(body));
    write_icon_button(page, "focus", "quiet scripted", "focus", "Centre the camera on it (F)");
    if (world->can_change) {
        write_icon_button(page, "remove", "quiet danger changes", "trash", "Remove it (Delete)");
    }
    html(page->out, "</div>");
}

static void write_other_facts(Page *page, const json_t *body) {
    static const EditableKey facts[] = {{"id", "Id", ""},
                                        {"robot", "Robot", ""},
                                        {"shape", "Shape", ""},
                                        {"inertia", "Inertia", ""},
                                        {"center_of_mass", "Centre of mass", ""},
                                        {"material", "Material", ""},
                                        {"texture", "Texture", ""},
                                        {"tags", "Tags", ""}};
    html(page->out, "<section><dl>");
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        const json_t *value = json_object_get(body, facts[i].key);
        if (value && !json_is_null(value)) {
            write_fact(page, facts[i].label, format_value(page, value));
        }
    }
    html(page->out, "</dl></section>");
}

bool write_body_tab(Page *page, const WorldView *world) {
    static const EditableKey motion[] = {{"position", "Position", "m"},
                                         {"euler_deg", "Rotation", "°"},
                                         {"velocity", "Velocity", "m/s"},
                                         {"angular_velocity", "Spin", "rad/s"},
                                         {0}};
    static const EditableKey substance[] = {{"mass", "Mass", "kg"},
                                            {"color", "Colour", ""},
                                            {"friction", "Friction", ""},
                                            {"restitution", "Restitution", ""},
                                            {"linear_damping", "Damping", ""},
                                            {"angular_damping", "Spin damping", ""},
                                            {"ccd", "CCD", ""},
                                            {"sensor", "Sensor", ""},
                                            {0}};
    const char *name = page_query(page, "select", NULL);
    if (!name) {
        write_empty_state(page, "Nothing is selected",
                          "Click a body in the picture, or choose one under Bodies.", NULL);
        return true;
    }
    json_t *body = page_fetch(page, "%r/bodies/%s?%r", world->api, name, world->moment);
    if (!body) {
        return false;
    }
    json_object_set_new(body, "euler_deg", euler_degrees(json_object_get(body, "rotation")));
    json_object_set_new(body, "color", hex_color(page, json_object_get(body, "color")));
    write_body_heading(page, world, body);
    html(page->out, "<div id=\"body-%" PRId64 "\" class=\"scroller\" data-body=\"%s\">", int_at(body, "id"),
         name);
    write_properties(page, world, body, motion, "");
    write_history(page, name);
    write_properties(page, world, body, substance, "paired");
    write_clips(page, world, body);
    write_contacts(page, body);
    write_other_facts(page, body);
    html(page->out, "</div>");
    return true;
}
