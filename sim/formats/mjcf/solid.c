#include "sim/formats/mjcf/solid.h"

#include "base/memory.h"

Solid solid_centered(double mass, double xx, double yy, double zz) {
    return (Solid){mass, .second = {{mass * xx, 0, 0}, {0, mass * yy, 0}, {0, 0, mass * zz}}};
}

Solid solid_of_properties(MassProperties properties) {
    Vec3 moments = properties.inertia;
    double half = ((double)moments.x + moments.y + moments.z) / 2;
    Solid centered = solid_centered(1, half - moments.x, half - moments.y, half - moments.z);
    centered.mass = properties.mass;
    Solid placed = {0};
    solid_add(&placed, &centered, (Pose){properties.center, properties.inertia_rotation}, 1);
    return placed;
}

static void rotation_matrix(Quat q, double matrix[3][3]) {
    double x = q.x;
    double y = q.y;
    double z = q.z;
    double w = q.w;
    double s = 2 / (x * x + y * y + z * z + w * w);
    const double rows[3][3] = {{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)},
                               {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)},
                               {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)}};
    memcpy(matrix, rows, sizeof rows);
}

// With y = R x + p, the integral of y y' is R S R' + (R f) p' + p (R f)' + m p p'.
void solid_add(Solid *sum, const Solid *part, Pose pose, double factor) {
    double turn[3][3];
    rotation_matrix(pose.rotation, turn);
    const double shift[] = {pose.position.x, pose.position.y, pose.position.z};
    double first[3] = {0};
    for (int i = 0; i < 9; i++) {
        first[i / 3] += turn[i / 3][i % 3] * part->first[i % 3];
    }
    sum->mass += factor * part->mass;
    for (int i = 0; i < 3; i++) {
        sum->first[i] += factor * (first[i] + part->mass * shift[i]);
        for (int j = 0; j < 3; j++) {
            double second = first[i] * shift[j] + shift[i] * first[j] + part->mass * shift[i] * shift[j];
            for (int k = 0; k < 9; k++) {
                second += turn[i][k / 3] * part->second[k / 3][k % 3] * turn[j][k % 3];
            }
            sum->second[i][j] += factor * second;
        }
    }
}

MassProperties solid_properties(const Solid *solid) {
    double about[3][3];
    for (int i = 0; i < 9; i++) {
        about[i / 3][i % 3] =
            solid->second[i / 3][i % 3] - solid->first[i / 3] * solid->first[i % 3] / solid->mass;
    }
    const double tensor[] = {about[1][1] + about[2][2],
                             about[0][0] + about[2][2],
                             about[0][0] + about[1][1],
                             -about[0][1],
                             -about[0][2],
                             -about[1][2]};
    Vec3 center = {(float)(solid->first[0] / solid->mass), (float)(solid->first[1] / solid->mass),
                   (float)(solid->first[2] / solid->mass)};
    MassProperties properties = mass_properties_from_tensor((float)solid->mass, center, tensor);
    Vec3 moments = properties.inertia;
    properties.inertia = vec3_make(MAX(moments.x, 0), MAX(moments.y, 0), MAX(moments.z, 0));
    return properties;
}

double solid_inertia_about(const Solid *solid, Vec3 unit_axis) {
    const double axis[] = {unit_axis.x, unit_axis.y, unit_axis.z};
    double inertia = 0;
    for (int i = 0; i < 9; i++) {
        inertia += solid->second[i / 3][i % 3] * ((i / 3 == i % 3) - axis[i / 3] * axis[i % 3]);
    }
    return inertia;
}

// Adds the triangle itself for a shell, else the pyramid from `apex` to it, in a frame at `apex`. Over a
// simplex of n corners, the mean of x x' is (sum of c c' + (sum of c)(sum of c)') / (n (n + 1)).
static void add_simplex(Solid *sum, const Vec3 corners[3], Vec3 apex, MeshFill fill) {
    const Vec3 from_apex[] = {vec3_sub(corners[0], apex), vec3_sub(corners[1], apex),
                              vec3_sub(corners[2], apex)};
    Vec3 cross = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
    double mass = fill == FILL_SHELL ? vec3_length(cross) / 2.0 : vec3_dot(from_apex[0], cross) / 6.0;
    mass = fill == FILL_LEGACY ? fabs(mass) : mass;
    double count = fill == FILL_SHELL ? 3 : 4;
    double points[4][3] = {0}; // the corners, and their sum
    for (int i = 0; i < 9; i++) {
        points[i / 3][i % 3] = (&from_apex[i / 3].x)[i % 3];
        points[3][i % 3] += points[i / 3][i % 3];
    }
    sum->mass += mass;
    for (int i = 0; i < 3; i++) {
        sum->first[i] += mass * points[3][i] / count;
        for (int j = 0; j < 12; j++) {
            sum->second[i][j % 3] += mass * points[j / 3][i] * points[j / 3][j % 3] / (count * (count + 1));
        }
    }
}

static Solid sum_simplices(const Vec3 *corners, size_t triangle_count, Vec3 apex, MeshFill fill) {
    Solid sum = {0};
    for (size_t i = 0; i < triangle_count; i++) {
        add_simplex(&sum, corners + 3 * i, apex, fill);
    }
    return sum;
}

static Vec3 center_from(const Solid *solid, Vec3 apex) {
    double mass = solid->mass != 0 ? solid->mass : 1;
    return vec3_add(apex, vec3_make((float)(solid->first[0] / mass), (float)(solid->first[1] / mass),
                                    (float)(solid->first[2] / mass)));
}

// The legacy result depends on the apex, so this takes MuJoCo's steps: pyramids from the centre of the
// surface give the centre of mass, and pyramids from there give the mass and the inertia.
Solid solid_of_triangles(const Vec3 *corners, size_t triangle_count, MeshFill fill) {
    Vec3 center = {0};
    Solid surface = sum_simplices(corners, triangle_count, center, FILL_SHELL);
    center = center_from(&surface, center);
    Solid rough = sum_simplices(corners, triangle_count, center, fill);
    center = center_from(&rough, center);
    Solid centered = sum_simplices(corners, triangle_count, center, fill);
    memset(centered.first, 0, sizeof centered.first);
    Solid placed = {0};
    solid_add(&placed, &centered, (Pose){center, quat_identity()}, centered.mass < 0 ? -1 : 1);
    return placed;
}
