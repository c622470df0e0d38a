#include "sim/assets/library.h"

#include <pthread.h>
#include <string.h>

#include "base/forking.h"
#include "sim/assets/record.h"

typedef struct Store {
    AssetFetch *fetch;
    void *context;
} Store;

// What a library shares with those that asset_library_with_limits makes from it.
typedef struct Catalog {
    RefCount owners; // its creator, and each asset that it lists
    pthread_mutex_t lock;
    Map records;   // by id
    Map libraries; // by their WorldLimits
    pthread_rwlock_t stores_lock;
    ARRAY(Store) stores;
    unsigned generation; // of the process that the stores belong to
} Catalog;

struct AssetLibrary {
    Catalog *catalog;
    Limits limits;
};

static AssetLibrary *catalog_library(Catalog *catalog, const Limits *limits) {
    pthread_mutex_lock(&catalog->lock);
    AssetLibrary *library = map_get(&catalog->libraries, &limits->world, sizeof limits->world);
    if (!library) {
        library = NEW(AssetLibrary);
        *library = (AssetLibrary){catalog, *limits};
        map_put(&catalog->libraries, &library->limits.world, sizeof limits->world, library);
    }
    pthread_mutex_unlock(&catalog->lock);
    return library;
}

static void catalog_release(Catalog *catalog) {
    if (!refcount_release(&catalog->owners)) {
        return;
    }
    size_t position = 0;
    for (AssetLibrary *library; (library = map_next(&catalog->libraries, &position));) {
        free(library);
    }
    fork_remove_lock(&catalog->lock);
    pthread_mutex_destroy(&catalog->lock);
    pthread_rwlock_destroy(&catalog->stores_lock);
    map_free(&catalog->records);
    map_free(&catalog->libraries);
    ARRAY_FREE(&catalog->stores);
    free(catalog);
}

AssetLibrary *asset_library_create(const Limits *limits) {
    Catalog *catalog = NEW(Catalog);
    pthread_mutex_init(&catalog->lock, NULL);
    fork_add_lock(&catalog->lock);
    pthread_rwlock_init(&catalog->stores_lock, NULL);
    catalog->generation = fork_generation();
    return catalog_library(catalog, limits);
}

void asset_library_destroy(AssetLibrary *library) {
    if (library) {
        catalog_release(library->catalog);
    }
}

const Limits *asset_library_limits(const AssetLibrary *library) {
    return library ? &library->limits : &default_limits;
}

AssetLibrary *asset_library_with_limits(AssetLibrary *library, const WorldLimits *limits) {
    Limits changed = library->limits;
    changed.world = *limits;
    return catalog_library(library->catalog, &changed);
}

// A child of fork() starts with no stores. Threads that it does not have may have held this lock, or a
// store's.
static pthread_rwlock_t *stores_lock_here(Catalog *catalog) {
    pthread_mutex_lock(&catalog->lock);
    if (catalog->generation != fork_generation()) {
        catalog->generation = fork_generation();
        pthread_rwlock_init(&catalog->stores_lock, NULL);
        // One of them may have been growing the list, so it is not freed.
        memset(&catalog->stores, 0, sizeof catalog->stores);
    }
    pthread_mutex_unlock(&catalog->lock);
    return &catalog->stores_lock;
}

void asset_library_add_store(AssetLibrary *library, AssetFetch *fetch, void *context) {
    pthread_rwlock_wrlock(stores_lock_here(library->catalog));
    ARRAY_PUSH(&library->catalog->stores, (Store){fetch, context});
    pthread_rwlock_unlock(&library->catalog->stores_lock);
}

void asset_library_remove_store(AssetLibrary *library, void *context) {
    pthread_rwlock_wrlock(stores_lock_here(library->catalog));
    size_t kept = 0;
    for (size_t i = 0; i < library->catalog->stores.count; i++) {
        if (library->catalog->stores.items[i].context != context) {
            library->catalog->stores.items[kept++] = library->catalog->stores.items[i];
        }
    }
    library->catalog->stores.count = kept;
    pthread_rwlock_unlock(&library->catalog->stores_lock);
}

// A record whose last owner has left stays listed until that thread gets the lock, and must not be revived.
static const Asset *retain_if_alive(AssetRecord *record) {
    if (!record) {
        return NULL;
    }
    int *count = &record->owners.extra_owners;
    int seen = __atomic_load_n(count, __ATOMIC_RELAXED);
    while (seen >= 0) {
        if (__atomic_compare_exchange_n(count, &seen, seen + 1, true, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
            return &record->asset;
        }
    }
    return NULL;
}

const Asset *asset_library_find(AssetLibrary *library, Digest id) {
    pthread_mutex_lock(&library->catalog->lock);
    const Asset *asset = retain_if_alive(map_get(&library->catalog->records, &id, sizeof id));
    pthread_mutex_unlock(&library->catalog->lock);
    return asset;
}

const Asset *asset_library_adopt(AssetLibrary *library, AssetRecord *record) {
    const Digest *id = &record->asset.id;
    pthread_mutex_lock(&library->catalog->lock);
    const Asset *rival = retain_if_alive(map_get(&library->catalog->records, id, sizeof *id));
    if (!rival) {
        record->library = library;
        refcount_retain(&library->catalog->owners);
        map_put(&library->catalog->records, id, sizeof *id, record);
    }
    pthread_mutex_unlock(&library->catalog->lock);
    if (rival) {
        asset_release(&record->asset);
        return rival;
    }
    return &record->asset;
}

void asset_library_forget(AssetRecord *record) {
    AssetLibrary *library = record->library;
    const Digest *id = &record->asset.id;
    pthread_mutex_lock(&library->catalog->lock);
    if (map_get(&library->catalog->records, id, sizeof *id) == record) {
        map_remove(&library->catalog->records, id, sizeof *id);
    }
    pthread_mutex_unlock(&library->catalog->lock);
    catalog_release(library->catalog);
}

static void stored_asset_free(StoredAsset *stored) {
    buffer_free(&stored->name);
    buffer_free(&stored->bytes);
}

static bool fetch_from_store(Store store, Digest id, StoredAsset *stored, Error *error) {
    if (!store.fetch(store.context, id, stored, error)) {
        return false;
    }
    if (!digest_equal(id, asset_id_of(stored->kind, buffer_text(&stored->bytes), stored->bytes.size))) {
        return error_set(error, ERROR_INVALID,
                         "the stored asset %s (%s) is damaged: it does not match its id",
                         digest_text(id).text, buffer_text(&stored->name));
    }
    return true;
}

// A store's failure is reported only if no other store has the asset. `error` is left alone if none knows of
// it.
static bool fetch(AssetLibrary *library, Digest id, StoredAsset *stored, Error *error) {
    bool found = false;
    pthread_rwlock_rdlock(stores_lock_here(library->catalog));
    for (size_t i = 0; i < library->catalog->stores.count && !found; i++) {
        Error failure = {.kind = ERROR_NOT_FOUND};
        found = fetch_from_store(library->catalog->stores.items[i], id, stored, &failure);
        if (!found) {
            stored_asset_free(stored);
        }
        if (!found && failure.kind != ERROR_NOT_FOUND) {
            *error = failure;
        }
    }
    pthread_rwlock_unlock(&library->catalog->stores_lock);
    return found;
}

static const Asset *build_stored(AssetLibrary *library, AssetKind kind, const char *name, Buffer *bytes,
                                 Error *error) {
    const Asset *asset = asset_build(library, kind, name, bytes, NULL, error);
    if (!asset) {
        error_prefix(error, "%s", name);
    }
    return asset;
}

// A `kind` of 0 accepts any.
const Asset *asset_library_get_kind(AssetLibrary *library, Digest id, AssetKind kind, Error *error) {
    const Asset *asset = asset_library_find(library, id);
    StoredAsset stored = {0};
    Error failure;
    error_set(&failure, ERROR_NOT_FOUND, "no asset with the id %s is loaded or recorded",
              digest_text(id).text);
    if (!asset && !fetch(library, id, &stored, &failure)) {
        error_set(error, failure.kind, "%s", failure.message);
        return NULL;
    }
    if (kind && kind != (asset ? asset->kind : stored.kind)) {
        error_set(error, ERROR_INVALID, "the asset %s is no %s", digest_text(id).text, asset_kind_name(kind));
        asset_release(asset);
        asset = NULL;
    } else if (asset) {
        asset = asset_if_within_limits(asset, library, error);
    } else {
        asset = build_stored(library, stored.kind, buffer_text(&stored.name), &stored.bytes, error);
    }
    stored_asset_free(&stored);
    return asset;
}

const Asset *asset_library_get(AssetLibrary *library, Digest id, Error *error) {
    return asset_library_get_kind(library, id, 0, error);
}

const Asset *asset_library_restore(AssetLibrary *library, AssetKind kind, const char *name, const void *bytes,
                                   size_t size, Error *error) {
    Buffer copy = {0};
    buffer_append(&copy, bytes, size);
    return build_stored(library, kind, name, &copy, error);
}

static int compare_names(const void *left, const void *right) {
    const Asset *a = *(const Asset *const *)left;
    const Asset *b = *(const Asset *const *)right;
    int order = strcmp(a->name, b->name);
    return order ? order : memcmp(&a->id, &b->id, sizeof a->id);
}

void asset_library_list(AssetLibrary *library, AssetSet *set) {
    pthread_mutex_lock(&library->catalog->lock);
    const Asset **assets = NEW_ARRAY(const Asset *, library->catalog->records.count + 1);
    size_t count = 0;
    size_t position = 0;
    for (AssetRecord *record; (record = map_next(&library->catalog->records, &position));) {
        assets[count] = retain_if_alive(record);
        count += assets[count] != NULL;
    }
    pthread_mutex_unlock(&library->catalog->lock);

    qsort(assets, count, sizeof(const Asset *), compare_names);
    for (size_t i = 0; i < count; i++) {
        asset_set_add(set, assets[i]);
        asset_release(assets[i]);
    }
    free(assets);
}
