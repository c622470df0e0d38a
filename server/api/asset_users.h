// Who uses each texture, mesh, material and shader, in all of a server's worlds as they are now.
#pragma once

#include "server/host/host.h"

typedef struct WorldNow {
    const char *name;
    const Snapshot *snapshot;
} WorldNow;

typedef struct AssetUsers {
    WorldList hosted;
    ARRAY(WorldNow) worlds;
    Map by_thing;
} AssetUsers;

void asset_users_gather(AssetUsers *users, Host *host);
void asset_users_free(AssetUsers *users);

// `thing` is the address of an Asset, Material, Shader or View, or of a Model for its triangles as a
// collider.
bool asset_users_exist(const AssetUsers *users, const void *thing);
// Writes "user_count", and the first few as "users", into an open object.
void asset_users_write(const AssetUsers *users, const void *thing, JsonWriter *json);
