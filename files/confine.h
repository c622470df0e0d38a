// Keeps paths inside a root.
#pragma once

#include "files/roots.h"

// Follows the links and `..` in `path`, and gives what is left of it below the root, which the caller frees.
// The end of the path need not exist, so that a refusal tells nothing of what lies outside.
char *confine_resolve(const Root *root, const char *path, Error *error);

// Opens the folder that holds the last step of a resolved path. It follows no link, so one that was put in
// the way after the path was resolved cannot lead out. Gives -1 and sets errno on failure.
int confine_open_parent(const Root *root, const char *resolved, bool creates);
