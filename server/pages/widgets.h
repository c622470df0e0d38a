// The parts that several pages share.
#pragma once

#include "server/pages/format.h"
#include "server/pages/page.h"

// Opens a page with its title and the route's summary. Follow it with any actions, then heading_end.
void heading_begin(Page *page);
void heading_end(Page *page);
// Says that there is nothing here, and what to do about it. `example` may be NULL.
void write_empty_state(Page *page, const char *title, const char *advice, const char *example);

// A link that sets a parameter of this page, or removes it if `value` is NULL. Suits a row of "segments".
void write_choice(Page *page, const char *parameter, const char *value, const char *label);

void write_icon_button(Page *page, const char *id, const char *classes, const char *icon, const char *label);

// Writes nothing for a file that is no scene, recording, model or robot.
void write_open_button(Page *page, const char *root, const char *path);

// One row of a <dl>.
void write_fact(Page *page, const char *name, const char *value);
// A row for each member of the object that is not itself an object or a list of them.
void write_facts_of(Page *page, json_t *object);

// The part of a long list that a page shows.
typedef struct Paging {
    int64_t offset, limit;
} Paging;

// Reads `offset`.
bool paging_read(Page *page, int64_t limit, Paging *paging);
bool paging_shows(Paging paging, size_t index);
// Writes nothing if one page holds everything.
void write_pager(Page *page, Paging paging, int64_t total);
// For a list of unknown length, of which so many entries were found from the page's offset on.
void write_open_pager(Page *page, Paging paging, int64_t count_from_offset);

typedef struct Option {
    const char *value, *label;
} Option;

void write_option(Page *page, Option option, const char *chosen);

// A <th> that sorts by `key`, or by "-key" if the table is sorted so already. `sort` is the present order.
void write_sort_header(Page *page, const char *label, const char *key, const char *sort,
                       const char *class_name);

// A text area with line numbers, which a script can mark errors in.
void write_editor(Page *page, const char *label, const char *text, bool is_editable);
// For the bar above one that is editable. The browser keeps what is not yet applied under the world and
// `subject`.
void write_editor_buttons(Page *page, const json_t *status, const char *subject);

const char *body_url(Page *page, const char *world, const char *body);
// The "users" of an entry in one of the lists of assets.
void write_users(Page *page, const json_t *asset);

typedef struct Tile {
    const char *link, *picture, *name, *facts;
    const json_t *status; // optional, as for write_picture
} Tile;

// With the status of the world that it shows, a page that stays fresh fetches it again when that world
// changes.
void write_picture(Page *page, const char *url, const json_t *status);

// One picture of a gallery. If `asset` is not NULL, its users follow.
void write_tile(Page *page, Tile tile, const json_t *asset);

// "Running", "Paused" and so on, from a world's status. It is also the class of the badge that shows it.
const char *world_state_name(const json_t *status);
bool world_takes_edits(const Page *page, const json_t *status);

// In these, `worlds` is the reply of /api/worlds.
// NULL if there is none.
const char *first_world_name(const json_t *worlds);
// A menu that goes to `action` with a `world` parameter. It is hidden unless there is a choice.
void write_world_chooser(Page *page, const char *action, const json_t *worlds, const char *chosen);
