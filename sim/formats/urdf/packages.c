// Finds the files that a robot names, with no ROS installation to ask.
#include <string.h>

#include "sim/assets/loading/file_search.h"
#include "sim/formats/urdf/reader.h"

enum {
    MOST_LEVELS_UP = 8
};

// Gives the name of the nearest `path` in the robot's folder or one above it, and that folder, or NULL.
static char *search_upward(const UrdfReader *reader, const char *path, Buffer *folder) {
    char *start = file_name_resolve(reader->name, "");
    buffer_truncate(folder, 0);
    buffer_append_text(folder, start);
    free(start);
    for (int level = 0; level <= MOST_LEVELS_UP; level++) {
        char *name = file_search_any_case(reader->loader->files, buffer_text(folder), path);
        if (name) {
            return name;
        }
        buffer_append_text(folder, "../");
    }
    return NULL;
}

static bool is_package_folder(const UrdfReader *reader, const char *folder, const char *package) {
    const FileSource *files = reader->loader->files;
    char *manifest = text_format("%spackage.xml", folder);
    char *naming = text_format("<name>%s</name>", package);
    Buffer text = {0};
    bool is_so = files->read(files, manifest, &text, NULL) && strstr(buffer_text(&text), naming);
    buffer_free(&text);
    free(naming);
    free(manifest);
    return is_so;
}

static char *search_by_content(UrdfReader *reader, const char *naming_file, const char *path, Error *error) {
    Buffer contents = {0};
    char *name = file_search(reader->loader, naming_file, path, &contents, error);
    buffer_free(&contents);
    return name;
}

static char *find_in_mapped_package(UrdfReader *reader, const char *folder, const char *path, Error *error) {
    bool has_separator = !*folder || text_ends_with(folder, "/") || text_ends_with(folder, ":");
    char *reference = text_format("%s%spackage.xml", folder, has_separator ? "" : "/");
    char *manifest = file_name_resolve(reader->scene_file, reference);
    char *name = search_by_content(reader, manifest, path, error);
    free(manifest);
    free(reference);
    return name;
}

// `address` is the package's name, a slash and `path`.
static char *find_in_package(UrdfReader *reader, const char *package, const char *address, const char *path,
                             Error *error) {
    const char *mapped = json_string_value(json_object_get(reader->packages, package));
    if (mapped) {
        return find_in_mapped_package(reader, mapped, path, error);
    }
    Buffer folder = {0};
    char *name = search_upward(reader, address, &folder);
    if (!name) {
        // The package's folder is often renamed, as by a download of its repository.
        name = search_upward(reader, path, &folder);
        if (name && !is_package_folder(reader, buffer_text(&folder), package)) {
            text_list_add_once(reader->loader->warnings, "%s: taking the folder \"%s\" for the package %s",
                               reader->name, folder.size ? folder.data : ".", package);
        }
    }
    buffer_free(&folder);
    name = name ? name : search_by_content(reader, reader->name, path, NULL);
    if (!name) {
        error_set(error, ERROR_INVALID,
                  "package://%s is neither beside the robot's file nor in a folder above; give the robot "
                  "\"packages\": {\"%s\": \"FOLDER\"}",
                  address, package);
    }
    return name;
}

char *urdf_find_file(UrdfReader *reader, const char *filename, Error *error) {
    if (!text_starts_with(filename, "package://") && !text_starts_with(filename, "model://")) {
        return search_by_content(reader, reader->name, filename, error);
    }
    const char *address = strstr(filename, "//");
    address += strspn(address, "/");
    size_t length = strcspn(address, "/");
    char *package = text_format("%.*s", (int)length, address);
    const char *path = address[length] ? address + length + 1 : address;
    char *name = find_in_package(reader, package, address, path, error);
    free(package);
    return name;
}
