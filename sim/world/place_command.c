// place: adds a copy of a template to a running world.
#include <inttypes.h>

#include "sim/definitions/template.h"
#include "sim/world/assembly.h"
#include "sim/world/command_type.h"

static void free_copies(const void *copies) {
    copies_free((Copies *)copies);
}

static bool names_are_free(const Plan *plan, const Copies *copies) {
    bool are_free = true;
    for (size_t i = 0; are_free && i < copies->bodies.count; i++) {
        const char *name = copies->bodies.items[i].name;
        are_free = !name || !plan_find_body(plan, name, NULL);
    }
    for (size_t i = 0; are_free && i < copies->robots.count; i++) {
        are_free = !plan_find_robot(plan, copies->robots.items[i].name, NULL);
    }
    for (size_t i = 0; are_free && i < copies->joints.count; i++) {
        const char *name = copies->joints.items[i].name;
        are_free = !name || !plan_find_joint(plan, name, NULL);
    }
    return are_free;
}

// TEMPLATE_ID, or the next such name that is free: a saved scene keeps its names, but not its ids.
static void copy_under_free_name(Plan *plan, const Template *template, Copy copy, Copies *copies) {
    uint64_t number = plan->next_body_id;
    do {
        copies->bodies.count = copies->robots.count = copies->joints.count = 0;
        char *name = text_format("%s_%" PRIu64, template->name, number++);
        copy.name = name;
        template_copy(template, copy, &plan->arena, copies);
        free(name);
    } while (!names_are_free(plan, copies));
}

static bool check_values(const PlaceCommand *place, Error *error) {
    const Copy *copy = &place->copy;
    return require_name("template", place->template, error) &&
           (!copy->name || require_name("name", copy->name, error)) &&
           require_pose("pose", copy->pose, error) && require_finite("velocity", &copy->velocity.x, 3, error);
}

static bool check_place(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const PlaceCommand *place = (const PlaceCommand *)command;
    if (!command->source && !check_values(place, error)) {
        return false;
    }
    const Template *template = template_find(plan->scene, place->template, error);
    if (!template) {
        return false;
    }
    Copies *copies = arena_allocate(&plan->arena, 1, sizeof *copies);
    arena_defer(&plan->arena, free_copies, copies);
    if (place->copy.name) {
        template_copy(template, place->copy, &plan->arena, copies);
    } else {
        copy_under_free_name(plan, template, place->copy, copies);
    }
    Assembly assembly = {{copies->bodies.items, copies->bodies.count},
                         {copies->robots.items, copies->robots.count},
                         {copies->joints.items, copies->joints.count}};
    const Source *culprit;
    prepared->other = plan_add_assembly(plan, assembly, &culprit, error);
    return prepared->other != NULL;
}

static void apply_place(World *world, const Command *command, const Prepared *prepared) {
    (void)command;
    world_add_assembly(world, prepared->other);
}

const CommandType place_type = {"place", check_place, apply_place};
