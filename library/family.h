// Worlds that share a history and an inspector. A family is an App, as a server has, that need not listen.
#pragma once

#include <pthread.h>

#include "http/server.h"
#include "library/orrery.h"
#include "server/app/app.h"

typedef struct Family {
    App *app;            // without a host until family_start
    unsigned generation; // of the process that has its threads
    RefCount references;
    Arena arena;

    pthread_mutex_t lock; // guards the rest
    ARRAY(const HostedWorld *) handled;
    const OrreryWorld *served_by; // the world that started the server
} Family;

// `path` is the file that its first world comes from, or NULL.
Family *family_create(const OrreryWorldOptions *options, const char *path, Error *error);
// Gives it a history, unless it has one: a new one, or one that starts as a copy of the recording at `path`.
bool family_start(Family *family, const char *recording, Error *error);
Family *family_retain(Family *family);
// The last owner completes the recording. Accepts NULL.
void family_release(Family *family);

// Notes that a world has a handle. It fails if it had one already.
bool family_claim(Family *family, const HostedWorld *world, Error *error);
// Returns once the world's run has ended and is on disk.
void family_close_world(Family *family, HostedWorld *world);
