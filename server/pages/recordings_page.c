// The runs of the server and of each opened recording, and the recordings on disk.
#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "server/pages/definitions.h"
#include "server/pages/widgets.h"

enum {
    RECORDINGS_A_ROOT = 50,
    SERVERS_HISTORY = 0
};

// The world in which to look at a run of that history: its own if it is still there, or else any. May be
// NULL.
static const char *world_for_run(const json_t *worlds, int64_t history, const json_t *run) {
    const char *found = NULL;
    FOR_EACH_AT(world, worlds, "worlds") {
        const char *name = text_at(world, "name");
        if (int_at(world, "history") == history && (!found || text_equal(name, text_at(run, "world")))) {
            found = name;
        }
    }
    return found;
}

static void write_run(Page *page, const json_t *run, const char *world) {
    int64_t number = int_at(run, "run");
    html(page->out,
         "<tr><td>%" PRId64 "</td><td class=\"wrap\">%s</td><td class=\"muted\">%s</td>"
         "<td class=\"number\">%s</td><td class=\"actions\">",
         number, text_at(run, "world"),
         int_at(run, "parent") ? page_text(page, "run %" PRId64 " at tick %s", int_at(run, "parent"),
                                           format_count(page, int_at(run, "fork_tick")))
                               : "a scene",
         format_count(page, int_at(run, "ticks")));
    if (world) {
        html(page->out, "<a class=\"button\" href=\"%s\">View</a>",
             page_url(page, "worlds/%s?run=%d", world, number));
    } else {
        html(page->out, "<button class=\"changes\" data-open-run=\"%" PRId64 "\">View</button>", number);
    }
    html(page->out, "</td></tr>");
}

static void write_runs(Page *page, const json_t *runs, const json_t *worlds, int64_t history) {
    html(page->out, "<div class=\"card\"><table><thead><tr><th>Run</th><th>World</th><th>Comes from</th>"
                    "<th class=\"number\">Last tick</th><td></td></tr></thead><tbody>");
    FOR_EACH_AT(run, runs, "runs") {
        write_run(page, run, world_for_run(worlds, history, run));
    }
    html(page->out, "</tbody></table></div>");
}

static void write_download(Page *page, const char *url, const char *classes, const char *label) {
    html(page->out, "<a class=\"button %s\" href=\"%s\" download><i class=\"icon download\"></i>%s</a>",
         classes, url, label);
}

static void write_opened_recordings(Page *page, const json_t *worlds) {
    FOR_EACH_AT(world, worlds, "worlds") {
        const char *name = text_at(world, "name");
        int64_t history = int_at(world, "history");
        if (history == SERVERS_HISTORY || !text_equal(name, world_for_run(worlds, history, NULL))) {
            continue;
        }
        html(page->out,
             "<section class=\"opened\"><div class=\"row\"><h2 class=\"grow\">%s <small>opened here, with "
             "its forks</small></h2>",
             text_at(world, "file"));
        write_download(page, page_url(page, "api/worlds/%s/recording", name), "", "Download");
        html(page->out, "</div>");
        write_runs(page, page_fetch(page, "api/worlds/%s/runs", name), worlds, history);
        html(page->out, "</section>");
    }
}

// Returns how many it found.
static size_t write_recordings_in(Page *page, const char *root) {
    size_t count = 0;
    const json_t *listing = page_fetch(page, "api/files/%s?sort=modified&descending=1", root);
    FOR_EACH_AT(entry, listing, "entries") {
        const char *name = text_at(entry, "name");
        if (!path_has_extension(name, ".orrery") || count++ >= RECORDINGS_A_ROOT) {
            continue;
        }
        html(page->out,
             "<tr><td class=\"wrap\"><a href=\"%s\">%s:%s</a></td><td class=\"number\">%s</td>"
             "<td class=\"number wide-only\">%s</td><td class=\"actions\">",
             page_url(page, "files/%s/%s", root, name), root, name, format_bytes(page, int_at(entry, "size")),
             format_time(page, number_at(entry, "modified"), "%Y-%m-%d %H:%M UTC"));
        write_open_button(page, root, name);
        html(page->out, "</td></tr>");
    }
    return count;
}

static void write_recording_files(Page *page) {
    const json_t *roots = page_fetch(page, "api/files");
    size_t count = 0;
    html(page->out,
         "<h2>On disk <small>at the top of each root</small></h2><div class=\"card\"><table><tbody>");
    FOR_EACH_AT(root, roots, "roots") {
        count += write_recordings_in(page, text_at(root, "name"));
    }
    html(page->out, "</tbody></table>");
    if (count == 0) {
        write_empty_state(page, "No recordings here", "Upload one under Files, or keep one of your own:",
                          "orrery serve scene.json --record session.orrery");
    }
    html(page->out, "</div>");
}

static bool write_recordings(Page *page) {
    const json_t *worlds = page_fetch(page, "api/worlds");
    const json_t *runs = worlds ? page_fetch(page, "api/runs") : NULL;
    if (!runs) {
        return false;
    }
    heading_begin(page);
    write_download(page, "api/recording", "primary", "Download the recording");
    heading_end(page);
    write_runs(page, runs, worlds, SERVERS_HISTORY);
    html(page->out, "<p class=\"note\">A fork or a reset starts a new run. History only grows.</p>");
    write_opened_recordings(page, worlds);
    write_recording_files(page);
    return true;
}

const PageDefinition recordings_page = {
    PAGE_ROUTE("/recordings", "Recordings", "Every run so far, to look back at or take away"),
    write_recordings, "listing.js"};
