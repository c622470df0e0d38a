#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "render_offscreen/camera/camera.h"
#include "sim/math/random.h"

static Vec3 random_point(Random *random) {
    return vec3_make(random_between(random, -9, 9), random_between(random, -9, 9),
                     random_between(random, -9, 9));
}

static void the_target_is_on_the_axis_and_up_is_up(void **state) {
    (void)state;
    Random random = random_stream(1, "camera");
    for (int i = 0; i < 500; i++) {
        Vec3 eye = random_point(&random);
        Vec3 target = random_point(&random);
        Vec3 up = vec3_scale(vec3_normalize(random_point(&random)), 0.1f);
        Camera camera = {camera_look_at(eye, target, up), .fx = 100, .fy = 100, .cx = 30, .cy = 20};
        Vec3 middle = camera_project(&camera, target);
        Vec3 above = camera_project(&camera, vec3_add(target, up));
        assert_float_equal(middle.x, 30, 1e-3);
        assert_float_equal(middle.y, 20, 1e-3);
        assert_float_equal(middle.z, vec3_length(vec3_sub(target, eye)), 1e-4);
        assert_float_equal(above.x, 30, 1e-3);
        assert_true(above.y < 20);
    }
}

static void looking_straight_down_puts_x_right_and_y_up(void **state) {
    (void)state;
    Camera camera = {camera_look_at((Vec3){0, 0, 2}, (Vec3){0, 0, 0}, (Vec3){0, 0, 1}), .fx = 100, .fy = 100};
    Vec3 place = camera_project(&camera, (Vec3){1, 0.5f, 0});
    assert_float_equal(place.x, 50, 1e-3);
    assert_float_equal(place.y, -25, 1e-3);
}

// On a grid of twice the size, a pixel's centre is the corner between its four parts.
static void resizing_keeps_each_ray(void **state) {
    (void)state;
    for (int orthographic = 0; orthographic < 2; orthographic++) {
        Camera camera = {camera_look_at((Vec3){3, -4, 2}, (Vec3){0, 1, 0}, (Vec3){0, 0, 1}),
                         orthographic,
                         640,
                         480,
                         600,
                         610,
                         300,
                         260,
                         .near = 0.5f,
                         .far = 50};
        Camera doubled = camera_resized(&camera, 1280, 960);
        Vec3 point = camera_unproject(&camera, 10, 400, 5);
        Vec3 same = camera_unproject(&doubled, 20.5f, 800.5f, 5);
        assert_float_equal(vec3_length(vec3_sub(point, same)), 0, 1e-5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_target_is_on_the_axis_and_up_is_up),
        cmocka_unit_test(looking_straight_down_puts_x_right_and_y_up),
        cmocka_unit_test(resizing_keeps_each_ray),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
