#include "sim/assets/derive.h"

// The build sets this from the sources of this folder and the version of assimp.
#ifndef IMPORTER_STAMP
#define IMPORTER_STAMP "unstamped"
#endif

Digest derived_key(const char *job, Digest input) {
    Buffer text = {0};
    buffer_printf(&text, "%s %s %s", IMPORTER_STAMP, job, digest_text(input).text);
    Digest key = digest_of(text.data, text.size);
    buffer_free(&text);
    return key;
}

bool derived_cache_get(const AssetLoader *loader, Digest key, Buffer *contents) {
    const FileSource *files = loader->files;
    return files && files->cache_get && files->cache_get(files, key, contents);
}

void derived_cache_put(const AssetLoader *loader, Digest key, const Buffer *contents) {
    const FileSource *files = loader->files;
    if (files && files->cache_put) {
        files->cache_put(files, key, contents->data, contents->size);
    }
}
