// The list of a world's tasks. world_handle.c runs them.
#include "library/world_handle.h"

// A task may remove itself, so a removed one keeps its place, for the next of its name.
static HostTask *find_task(OrreryWorld *world, const char *name) {
    for (size_t i = 0; i < world->tasks.count; i++) {
        if (text_equal(world->tasks.items[i].name, name)) {
            return &world->tasks.items[i];
        }
    }
    return NULL;
}

static bool add_task(OrreryWorld *world, const char *name, HostTask task, Error *error) {
    HostTask *known = find_task(world, name);
    if (known && known->function) {
        return error_set(error, ERROR_CONFLICT, "there is a task named \"%s\" already", name);
    }
    if (task.every == 0) {
        return error_set(error, ERROR_INVALID, "`every` is a number of ticks, and at least 1");
    }
    task.name = known ? known->name : text_copy(name);
    if (known) {
        *known = task;
    } else {
        ARRAY_PUSH(&world->tasks, task);
    }
    hosted_world_set_tick_hook(world->hosted, handle_run_tasks, world);
    return true;
}

bool orrery_world_add_task(OrreryWorld *world, const char *name, uint32_t every, OrreryTask *task,
                           void *context, OrreryError *error) {
    WorldCall call;
    Error *failure = &call.base.error;
    return world_call_end(&call, world_call_hold(&call, world, error) && REQUIRE(name, failure) &&
                                     REQUIRE(task, failure) &&
                                     add_task(world, name, (HostTask){NULL, every, task, context}, failure));
}

static bool remove_task(OrreryWorld *world, const char *name, Error *error) {
    HostTask *task = find_task(world, name);
    if (!task || !task->function) {
        return error_set(error, ERROR_NOT_FOUND, "there is no task named \"%s\"", name);
    }
    task->function = NULL;
    return true;
}

bool orrery_world_remove_task(OrreryWorld *world, const char *name, OrreryError *error) {
    WorldCall call;
    return world_call_end(&call, world_call_hold(&call, world, error) && REQUIRE(name, &call.base.error) &&
                                     remove_task(world, name, &call.base.error));
}
