#include "files/import_process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/attempt.h"
#include "base/json_document.h"
#include "base/memory_reserve.h"
#include "base/text.h"
#include "base/version.h"
#include "sim/assets/loading/import_mesh.h"

// The program of another version refuses it, as any unknown flag.
#define CHILD_ARGUMENT "--internal-import-mesh-" ORRERY_VERSION

// Sanitizers reserve terabytes of addresses.
#ifndef __has_feature
#define __has_feature(name) 0 // NOLINT: Clang has this, and GCC the two macros
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || __has_feature(address_sanitizer) ||     \
    __has_feature(thread_sanitizer)
#define CAPS_MEMORY false
#else
#define CAPS_MEMORY true
#endif

// The caps grow with the bytes that the child has been given, and are many times what sound files take.
enum {
    BASE_SECONDS = 10,
    SECONDS_PER_MEBIBYTE = 2,
    BASE_MEBIBYTES = 2048,
    BYTES_PER_BYTE = 100
};

enum {
    EXIT_BAD_USAGE = 2,
    EXIT_OUT_OF_MEMORY,  // under a limit that the parent has too
    EXIT_PAST_MEMORY_CAP // the child's own
};

typedef enum MessageType {
    MESSAGE_JOB,     // to the child, with the format as `detail`; its bytes are the WorldLimits
    MESSAGE_FILE,    // to the child; `detail` says whether it was found
    MESSAGE_REQUEST, // the reference of a file
    MESSAGE_RESULT,
    MESSAGE_FAILURE, // with the ErrorKind as `detail`
} MessageType;

typedef struct MessageHeader {
    uint32_t type, detail;
    uint64_t size;
} MessageHeader;

static const char *helper; // NULL to import in this process

static bool transfer(int socket, bool sends, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        char *rest = (char *)bytes + done;
        ssize_t count =
            sends ? send(socket, rest, size - done, MSG_NOSIGNAL) : recv(socket, rest, size - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        done += (size_t)MAX(count, 0);
    }
    return true;
}

static bool send_message(int socket, MessageType type, uint32_t detail, const void *bytes, size_t size) {
    MessageHeader header = {type, detail, size};
    return transfer(socket, true, &header, sizeof header) && transfer(socket, true, (void *)bytes, size);
}

static bool receive_header(int socket, MessageHeader *header) {
    const uint64_t most_bytes = (uint64_t)16 << 30;
    return transfer(socket, false, header, sizeof *header) && header->size <= most_bytes;
}

static bool receive_bytes(int socket, size_t size, Buffer *bytes) {
    buffer_truncate(bytes, 0);
    return transfer(socket, false, buffer_extend(bytes, size), size);
}

static bool receive_message(int socket, MessageHeader *header, Buffer *bytes) {
    return receive_header(socket, header) && receive_bytes(socket, header->size, bytes);
}

static void set_cap(int resource, rlim_t cap) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0) {
        limit.rlim_cur = MIN(cap, limit.rlim_max);
        setrlimit(resource, &limit);
    }
}

static rlim_t memory_cap(size_t bytes_given) {
    return ((rlim_t)BASE_MEBIBYTES << 20) + BYTES_PER_BYTE * bytes_given;
}

static bool has_limit_below(rlim_t cap) {
    struct rlimit data, addresses;
    return getrlimit(RLIMIT_DATA, &data) == 0 && getrlimit(RLIMIT_AS, &addresses) == 0 &&
           MIN(data.rlim_cur, addresses.rlim_max) < cap;
}

static bool receive_file(size_t *bytes_given, Buffer *contents) {
    MessageHeader header;
    set_cap(RLIMIT_AS, RLIM_INFINITY);
    if (!receive_message(STDIN_FILENO, &header, contents)) {
        _exit(EXIT_FAILURE);
    }
    *bytes_given += contents->size;
    set_cap(RLIMIT_CPU, BASE_SECONDS + SECONDS_PER_MEBIBYTE * (*bytes_given >> 20));
    if (CAPS_MEMORY) {
        set_cap(RLIMIT_AS, memory_cap(*bytes_given));
    }
    return header.detail;
}

static bool ask_parent(void *bytes_given, const char *reference, Buffer *contents) {
    return send_message(STDIN_FILENO, MESSAGE_REQUEST, 0, reference, strlen(reference)) &&
           receive_file(bytes_given, contents);
}

typedef struct ChildJob {
    MeshFormat format;
    WorldLimits limits;
    size_t bytes_given;
    Buffer contents, result;
    Error error;
    bool is_imported;
} ChildJob;

static void receive_and_import(void *context) {
    ChildJob *job = context;
    receive_file(&job->bytes_given, &job->contents);
    MeshImport import = {job->format, &job->contents, ask_parent, &job->bytes_given, job->limits};
    job->is_imported = mesh_import(&import, &job->result, &job->error);
}

static bool send_outcome(const ChildJob *job) {
    if (job->is_imported) {
        return send_message(STDIN_FILENO, MESSAGE_RESULT, 0, job->result.data, job->result.size);
    }
    const Error *error = &job->error;
    return send_message(STDIN_FILENO, MESSAGE_FAILURE, error->kind, error->message, strlen(error->message));
}

// Returns the exit status. That tells of a shortage, because the parent may still be sending.
static int run_as_child(void) {
    // Some files crash assimp. The parent reports that, so no core file or sanitizer's report is wanted.
    set_cap(RLIMIT_CORE, 0);
    signal(SIGSEGV, SIG_DFL);
    json_use_memory_reserve(); // or jansson would blame the text for a shortage
    MessageHeader header;
    ChildJob job = {0};
    if (!receive_message(STDIN_FILENO, &header, &job.contents) || job.contents.size != sizeof job.limits) {
        return EXIT_FAILURE;
    }
    job.format = header.detail;
    memcpy(&job.limits, job.contents.data, sizeof job.limits);
    if (!attempt_run(receive_and_import, &job, NULL, NULL) || job.error.kind == ERROR_MEMORY) {
        return has_limit_below(memory_cap(job.bytes_given)) ? EXIT_OUT_OF_MEMORY : EXIT_PAST_MEMORY_CAP;
    }
    return send_outcome(&job) ? EXIT_SUCCESS : EXIT_FAILURE;
}

void import_process_setup(int argc, char **argv) {
    if (argc == 2 && text_equal(argv[1], CHILD_ARGUMENT)) {
        _exit(run_as_child());
    }
    import_process_use_helper("/proc/self/exe");
}

void import_process_use_helper(const char *program) {
    helper = program;
}

// Returns 0 or an errno value. The socket becomes the child's standard input.
static int spawn_child(int socket, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    char *arguments[] = {"orrery", CHILD_ARGUMENT, NULL};
    int failure = posix_spawnp(child, helper, &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

// Returns false if the child went away before its last message.
static bool converse(int socket, const MeshImport *import, MessageHeader *header, Buffer *message) {
    bool ok = send_message(socket, MESSAGE_JOB, import->format, &import->limits, sizeof import->limits) &&
              send_message(socket, MESSAGE_FILE, true, import->contents->data, import->contents->size);
    while (ok && receive_header(socket, header)) {
        Error shortage;
        if (!memory_check_large(header->size, &shortage)) {
            *header = (MessageHeader){MESSAGE_FAILURE, shortage.kind};
            buffer_truncate(message, 0);
            buffer_append_text(message, shortage.message);
            return true;
        }
        if (!receive_bytes(socket, header->size, message)) {
            return false;
        }
        if (header->type != MESSAGE_REQUEST) {
            return true;
        }
        Buffer contents = {0};
        bool found = import->read_other(import->context, buffer_text(message), &contents);
        ok = send_message(socket, MESSAGE_FILE, found, contents.data, contents.size);
        buffer_free(&contents);
    }
    return false;
}

static bool explain_death(int status, Error *error) {
    int signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    int exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
    if (signal_number == SIGINT || signal_number == SIGTERM) {
        return error_set(error, ERROR_CANCELLED, "the import was interrupted");
    }
    if (exit_status == EXIT_BAD_USAGE) {
        return error_set(error, ERROR_UNAVAILABLE, "the mesh importer, %s, is not Orrery " ORRERY_VERSION,
                         helper);
    }
    if (exit_status == EXIT_OUT_OF_MEMORY) {
        return error_set(error, ERROR_MEMORY, "the mesh importer ran out of memory");
    }
    if (exit_status == EXIT_PAST_MEMORY_CAP) {
        return error_set(
            error, ERROR_LIMIT,
            "the mesh importer ran out of memory: it may take %d MiB and %d times the size of the "
            "file, which only a damaged file needs",
            BASE_MEBIBYTES, BYTES_PER_BYTE);
    }
    if (signal_number == SIGKILL) {
        return error_set(error, ERROR_SYSTEM, "the mesh importer was killed, perhaps for want of memory");
    }
    return error_set(error, ERROR_INVALID, "the file seems damaged: it made the mesh importer %s",
                     signal_number == SIGXCPU ? "run past its time limit" : "crash");
}

bool import_process_run(const MeshImport *import, Buffer *result, Error *error) {
    if (!helper) {
        return mesh_import(import, result, error);
    }
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        return error_from_errno(error, "cannot start the mesh importer");
    }
    pid_t child;
    int failure = spawn_child(sockets[1], &child);
    close(sockets[1]);
    MessageHeader header = {0};
    bool answered = !failure && converse(sockets[0], import, &header, result);
    close(sockets[0]);
    if (failure) {
        return error_set(error, ERROR_SYSTEM, "cannot start the mesh importer, %s: %s", helper,
                         strerror(failure));
    }
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (!answered) {
        return explain_death(status, error);
    }
    return header.type == MESSAGE_RESULT || error_set(error, header.detail, "%s", buffer_text(result));
}
