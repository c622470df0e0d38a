// Decides which requests reach a handler. A page on another site can make a browser send requests to
// loopback, so these checks hold there too:
//
// - One Host, which is localhost, an IP address or an allowed name. This defeats DNS rebinding.
// - An Origin, if sent, that names the same host and port.
// - JSON as the type of a POST's body, which a form cannot send.
// - The token, if the server has one; and no changes, if it is read-only.
#pragma once

#include "http/request.h"

// Finds the request's route. Returns false if it has replied instead, with a refusal or to a login.
bool guard_admit(HttpRequest *request);
