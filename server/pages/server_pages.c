// The pages about the server itself: its statistics and its log.
#include <inttypes.h>

#include "base/text.h"
#include "server/pages/definitions.h"
#include "server/pages/widgets.h"

static void write_metrics(Page *page, const json_t *stats) {
    html(page->out, "<section><h2>All metrics</h2><div class=\"card\"><table><thead><tr><th>Name</th>"
                    "<th class=\"number\">Value</th></tr></thead><tbody>");
    FOR_EACH_AT(metric, stats, "metrics") {
        html(page->out,
             "<tr title=\"%s\"><td class=\"mono wrap\">%s <span class=\"muted\">%s</span></td>"
             "<td class=\"number\">%s</td></tr>",
             text_at(metric, "help"), text_at(metric, "name"), text_at(metric, "labels"),
             format_number(page, number_at(metric, "value")));
    }
    html(page->out, "</tbody></table></div></section>");
}

static void write_threads(Page *page, const json_t *stats) {
    html(page->out, "<section><h2>Threads</h2><div class=\"card\"><table><thead><tr><th>Name</th>"
                    "<th class=\"number\">Id</th><th class=\"number\">CPU time</th></tr></thead><tbody>");
    FOR_EACH_AT(thread, stats, "threads") {
        html(page->out,
             "<tr><td>%s</td><td class=\"number muted\">%" PRId64
             "</td><td class=\"number\">%.2f s</td></tr>",
             text_at(thread, "name"), int_at(thread, "id"), number_at(thread, "cpu_seconds"));
    }
    html(page->out, "</tbody></table></div></section>");
}

static bool write_stats(Page *page) {
    const json_t *stats = page_fetch(page, "api/stats");
    if (!stats) {
        return false;
    }
    heading_begin(page);
    html(page->out,
         "<a class=\"button\" href=\"metrics\">Prometheus text</a><a class=\"button\" href=\"api/trace\" "
         "download><i class=\"icon download\"></i>Chrome trace</a>");
    heading_end(page);
    html(page->out, "<div id=\"charts\" class=\"charts\"></div><div id=\"numbers\" class=\"split\">");
    write_metrics(page, stats);
    write_threads(page, stats);
    html(page->out, "</div>");
    return true;
}

static bool write_log(Page *page) {
    const json_t *log = page_fetch(page, "api/log?after=%s", page_query(page, "after", "0"));
    if (!log) {
        return false;
    }
    heading_begin(page);
    html(page->out, "<input id=\"filter\" class=\"scripted\" type=\"search\" placeholder=\"Filter\" "
                    "aria-label=\"Filter\">"
                    "<label class=\"scripted\"><input id=\"problems\" type=\"checkbox\"> Warnings and errors "
                    "only</label>");
    heading_end(page);
    html(page->out, "<div class=\"card\"><table class=\"log\"><thead><tr><th>Time (UTC)</th><th>Level</th>"
                    "<th>Message</th></tr></thead><tbody id=\"lines\">");
    for (size_t i = count_at(log, "lines"); i-- > 0;) {
        const json_t *line = json_array_get(json_object_get(log, "lines"), i);
        const char *level = text_at(line, "level");
        html(page->out,
             "<tr data-number=\"%" PRId64 "\" data-level=\"%s\"><td class=\"mono muted\">%s</td>"
             "<td><span class=\"badge %s\">%s</span></td><td class=\"mono wrap\">%s</td></tr>",
             int_at(line, "number"), level, format_time(page, number_at(line, "time"), "%H:%M:%S"), level,
             level, text_at(line, "text"));
    }
    html(page->out,
         "</tbody></table></div><p class=\"note\">New lines appear at the top. Warnings about scenes, "
         "assets and reloads land here.</p>");
    return true;
}

const PageDefinition stats_page = {PAGE_ROUTE("/stats", "Stats", "Where the time and the memory go"),
                                   write_stats, "stats.js"};
const PageDefinition log_page = {PAGE_ROUTE("/log", "Log", "What the server has had to say"), write_log,
                                 "log.js"};
