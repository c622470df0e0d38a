// A command is a plain struct that starts with a Command. commands.h has those of the world itself.
#pragma once

#include "sim/definitions/common.h"

typedef struct CommandType CommandType;

typedef struct Command {
    const CommandType *type;
    int64_t tick; // in a scene's `commands`; 0 elsewhere
    const Source *source;
} Command;
