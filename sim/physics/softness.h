// How far a contact, a limit or a closed loop gives way. Zeroed, it is rigid.
#pragma once

// Either a spring and a damper, or a response; a positive `stiffness` picks the first.
//
// A response is MuJoCo's model, and does not depend on mass: `reference` is its solref, and `impedance` its
// solimp. See "Solver parameters" in https://mujoco.readthedocs.io/en/stable/modeling.html.
typedef struct Softness {
    float stiffness, damping; // in N/m and N s/m, or N m/rad and N m s/rad
    // A time constant, which counts as at least two substeps, and a damping ratio. Or, both negative, a
    // stiffness and a damping for each kilogram.
    float reference[2];
    float impedance[5]; // at no error, at full error, the width of full error, the midpoint, the power
} Softness;

// MuJoCo's default response: {0.02, 1} and {0.9, 0.95, 0.001, 0.5, 2}.
static inline Softness softness_default_response(void) {
    Softness softness = {0, 0, {0.02F, 1}, {0.9F, 0.95F, 0.001F, 0.5F, 2}};
    return softness;
}
