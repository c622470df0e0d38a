// The world panel's list of joints, with sliders for their motors.
#include <math.h>

#include "base/text.h"
#include "server/pages/widgets.h"
#include "server/pages/world_panels.h"

enum {
    JOINTS_A_PAGE = 30,
    MOTOR_SPEED_REACH = 10
};

static bool slides(const json_t *joint) {
    return text_equal(text_at(joint, "type"), "slider") || text_equal(text_at(joint, "type"), "prismatic");
}

static const char *motor_mode(const json_t *joint) {
    return text_at(json_object_get(joint, "motor"), "mode");
}

// It sets a speed for a wheel or if the motor holds one already, and else a position.
static void write_motor_slider(Page *page, const json_t *joint) {
    const char *name = text_at(joint, "name");
    const json_t *limits = json_object_get(joint, "limits");
    bool is_wheel = text_equal(text_at(joint, "type"), "wheel");
    const char *mode = is_wheel || text_equal(motor_mode(joint), "velocity") ? "velocity" : "position";
    bool is_driven = text_equal(motor_mode(joint), mode);
    double target =
        is_driven ? number_at(json_object_get(joint, "motor"), "target") : number_at(joint, "position");
    double reach = text_equal(mode, "velocity") ? MOTOR_SPEED_REACH : slides(joint) ? 1 : M_PI;
    double high = MAX(reach, fabs(target));
    double low = -high;
    if (json_is_array(limits) && text_equal(mode, "position")) {
        low = json_number_value(json_array_get(limits, 0));
        high = json_number_value(json_array_get(limits, 1));
    }
    html(page->out,
         "<input class=\"changes\" type=\"range\" name=\"%s\" data-motor=\"%s\" min=\"%.7g\" max=\"%.7g\" "
         "step=\"any\" "
         "value=\"%.7g\" data-target=\"%s\" aria-label=\"Motor %s of %s\">",
         mode, name, low, high, target, is_driven ? page_text(page, "%.7g", target) : "off", mode, name);
}

static void write_motor(Page *page, const WorldView *world, const json_t *joint) {
    html(page->out, "<small>%s target <output>%s</output> · effort %s</small>", motor_mode(joint),
         format_number(page, number_at(json_object_get(joint, "motor"), "target")),
         format_number(page, number_at(joint, "effort")));
    if (world->can_change) {
        html(page->out, "<button class=\"changes\" data-motor-off=\"%s\">Motor off</button>",
             text_at(joint, "name"));
    }
}

// Another engine's recording may have none.
static void write_load(Page *page, const json_t *joint) {
    if (json_is_number(json_array_get(json_object_get(joint, "force"), 0))) {
        html(page->out, "<small class=\"load\" title=\"What it carries\">%s N · %s N·m</small>",
             format_number(page, rounded(length_at(joint, "force"), 1000)),
             format_number(page, rounded(length_at(joint, "torque"), 1000)));
    }
}

static bool takes_motor(const json_t *joint) {
    static const char *const types[] = {"hinge", "slider", "revolute", "continuous", "prismatic", "wheel"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (text_equal(text_at(joint, "type"), types[i])) {
            return true;
        }
    }
    return false;
}

static void write_joint(Page *page, const WorldView *world, const json_t *joint) {
    const char *name = text_at(joint, "name");
    bool is_plotted = text_equal(page_query(page, "joint", ""), name);
    html(page->out,
         "<section class=\"joint\"><div class=\"row\"><h2 class=\"clipped\"><a href=\"%s\" title=\"Plot "
         "it\">%s</a></h2>"
         "<span class=\"badge\">%s</span><span class=\"grow number\">%.3f <small>at "
         "%.2f/s</small></span></div>",
         page_url_with(page, "joint", is_plotted ? NULL : name), name,
         flag_at(joint, "broken") ? "broken" : text_at(joint, "type"),
         rounded(number_at(joint, "position"), 1000), rounded(number_at(joint, "velocity"), 100));
    if (world->can_change && takes_motor(joint) && !flag_at(joint, "broken")) {
        write_motor_slider(page, joint);
    }
    html(page->out, "<div class=\"row\"><small class=\"grow clipped\">");
    write_body_link(page, text_at(joint, "a"));
    html(page->out, " → ");
    write_body_link(page, text_at(joint, "b"));
    html(page->out, "</small>");
    write_load(page, joint);
    if (!text_equal(motor_mode(joint), "off")) {
        write_motor(page, world, joint);
    }
    html(page->out, "</div>");
    if (is_plotted) {
        write_plot(page, page_url(page, "joint=%s&field=position", name));
        write_plot(page, page_url(page, "joint=%s&field=force", name));
    }
    html(page->out, "</section>");
}

bool write_joints_tab(Page *page, const WorldView *world) {
    Paging paging;
    if (!paging_read(page, JOINTS_A_PAGE, &paging)) {
        return false;
    }
    const json_t *list = page_fetch(page, "%r/joints?%r", world->api, world->moment);
    if (!list) {
        return false;
    }
    html(page->out, "<div class=\"scroller\">");
    if (count_at(list, "joints") == 0) {
        write_empty_state(page, "No joints",
                          "Add joints or a robot to the scene, and drive their motors here.",
                          "\"robots\": [{\"name\": \"arm\", \"file\": \"arm.urdf\"}]");
    }
    FOR_EACH_AT(joint, list, "joints") {
        if (paging_shows(paging, joint_index)) {
            write_joint(page, world, joint);
        }
    }
    html(page->out, "</div>");
    write_pager(page, paging, (int64_t)count_at(list, "joints"));
    return true;
}
