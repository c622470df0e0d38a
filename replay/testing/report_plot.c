// The error over time. It spans many powers of ten, so the scale is logarithmic.
#include <math.h>

#include "base/html.h"
#include "replay/testing/report.h"

enum {
    PLOT_WIDTH = 560,
    PLOT_HEIGHT = 340,
    LEFT = 52,
    RIGHT = PLOT_WIDTH - 20,
    TOP = 14,
    BOTTOM = PLOT_HEIGHT - 40,
    LEAST_POWER = -9,
    MOST_POWER = 9,
    MILLIMETRE_POWER = -3,
};

// A curve's points are [tick, metres, radians].
enum {
    POINT_TICK,
    POINT_POSITION,
    POINT_ROTATION
};

typedef struct Axes {
    double last_tick;
    int low_power, high_power;
} Axes;

static double point_value(const json_t *curve, size_t point, size_t member) {
    return json_number_value(json_array_get(json_array_get(curve, point), member));
}

static Axes fit_axes(const json_t *curve) {
    Axes axes = {1, MILLIMETRE_POWER - 1, MILLIMETRE_POWER + 1};
    for (size_t i = 0; i < json_array_size(curve); i++) {
        axes.last_tick = fmax(axes.last_tick, point_value(curve, i, POINT_TICK));
        for (size_t member = POINT_POSITION; member <= POINT_ROTATION; member++) {
            double value = point_value(curve, i, member);
            double power = value > 0 ? CLAMP(log10(value), LEAST_POWER, MOST_POWER) : MILLIMETRE_POWER;
            axes.low_power = MIN(axes.low_power, (int)floor(power));
            axes.high_power = MAX(axes.high_power, (int)ceil(power));
        }
    }
    return axes;
}

static double x_of(Axes axes, double tick) {
    return LEFT + (RIGHT - LEFT) * tick / axes.last_tick;
}

static double y_of(Axes axes, double power) {
    double fraction = (power - axes.low_power) / (axes.high_power - axes.low_power);
    return BOTTOM - (BOTTOM - TOP) * CLAMP(fraction, 0, 1);
}

static void write_axes(Axes axes, Buffer *page) {
    for (int power = axes.low_power; power <= axes.high_power; power++) {
        double y = y_of(axes, power);
        html(page, "<path class=\"%s\" d=\"M%d %.1fH%d\"/>", power == MILLIMETRE_POWER ? "mark" : "grid",
             LEFT, y, RIGHT);
        html(page, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g</text>", LEFT - 6, y + 4,
             pow(10, power));
    }
    double step = round_up_plainly(fmax(1, axes.last_tick / 7));
    for (int i = 0; i * step <= axes.last_tick; i++) {
        html(page, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%.0f</text>", x_of(axes, i * step),
             BOTTOM + 16, i * step);
    }
    html(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">tick</text>", (LEFT + RIGHT) / 2, BOTTOM + 33);
}

static void write_line(Axes axes, const json_t *curve, size_t member, const char *name, Buffer *page) {
    html(page, "<polyline class=\"%s\" points=\"", name);
    for (size_t i = 0; i < json_array_size(curve); i++) {
        double power = log10(fmax(point_value(curve, i, member), 1e-30));
        html(page, "%.1f,%.1f ", x_of(axes, point_value(curve, i, POINT_TICK)), y_of(axes, power));
    }
    html(page, "\"/>");
}

void report_write_plot(const json_t *comparison, Buffer *page) {
    const json_t *curve = json_object_get(comparison, "curve");
    if (json_array_size(curve) == 0) {
        return;
    }
    Axes axes = fit_axes(curve);
    html(page, "<figure><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"The error over time\">",
         PLOT_WIDTH, PLOT_HEIGHT);
    write_axes(axes, page);
    double first_tick = json_number_value(json_object_get(json_object_get(comparison, "first"), "tick"));
    html(page, "<path class=\"mark\" d=\"M%.1f %dV%d\"/>", x_of(axes, first_tick), TOP, BOTTOM);
    write_line(axes, curve, POINT_ROTATION, "rotation", page);
    write_line(axes, curve, POINT_POSITION, "position", page);
    html(page, "</svg><figcaption>The worst body's error in <b class=\"position\">metres</b> and "
               "<b class=\"rotation\">radians</b>. Dashes mark 1 mm and the first "
               "difference.</figcaption></figure>\n");
}

double round_up_plainly(double value) {
    double power = pow(10, floor(log10(value)));
    static const double factors[] = {1, 2, 5};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        if (value <= factors[i] * power) {
            return factors[i] * power;
        }
    }
    return 10 * power;
}
