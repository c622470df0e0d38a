// The guard's check of the access token. Private to this folder.
#pragma once

#include "http/request.h"

// Returns false if it has replied: with a 401, or to GET /login.
bool token_admit(HttpRequest *request);
