// The routes of the JSON API. Each table takes the App as its context.
#pragma once

#include "http/router.h"

extern const HttpRoute world_routes[];   // list, create, delete, fork and reset
extern const HttpRoute control_routes[]; // step, commands, pause, resume and flush
extern const Schema step_schema;
extern const HttpRoute steps_routes[]; // a step of many worlds
extern const HttpRoute state_routes[]; // one moment: state, a body, joints, contacts and scene
extern const HttpRoute console_routes[];
extern const HttpRoute rules_routes[];
extern const HttpRoute completion_routes[];
extern const HttpRoute body_list_routes[];
extern const HttpRoute query_routes[];
extern const HttpRoute kinematics_routes[];
extern const HttpRoute stream_routes[];
extern const HttpRoute timeline_routes[]; // ranges of ticks: hashes and marks
extern const HttpRoute log_routes[];      // ranges of ticks: events and commands
extern const HttpRoute series_routes[];
extern const HttpRoute run_routes[];  // runs and the recording
extern const HttpRoute file_routes[]; // named roots, their folders and files
extern const HttpRoute upload_routes[];
extern const HttpRoute asset_routes[];   // textures, meshes, materials and shaders
extern const HttpRoute monitor_routes[]; // the server itself
