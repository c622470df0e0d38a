#include "sim/assets/loading/file_source.h"

#include <ctype.h>
#include <string.h>

size_t file_name_root_length(const char *name) {
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_' || name[length] == '-') {
        length++;
    }
    // One letter is a Windows drive.
    return length >= 2 && name[length] == ':' ? length + 1 : 0;
}

char *file_name_resolve(const char *naming_file, const char *reference) {
    if (!naming_file || reference[0] == '/' || file_name_root_length(reference)) {
        return text_copy(reference);
    }
    while (text_starts_with(reference, "./")) {
        reference += 1 + strspn(reference + 1, "/");
    }
    // ".." stays for the source to follow, since it means something else after a link.
    const char *slash = strrchr(naming_file, '/');
    size_t folder_length = slash ? (size_t)(slash + 1 - naming_file) : file_name_root_length(naming_file);
    return text_format("%.*s%s", (int)folder_length, naming_file, reference);
}
