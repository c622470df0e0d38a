// The galleries of textures, meshes and materials.
#include <inttypes.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "server/pages/definitions.h"
#include "server/pages/widgets.h"

enum {
    TILES_A_PAGE = 48
};

typedef struct Gallery {
    const char *key; // of the list, and the last part of its API route
    void (*write_tile)(Page *page, const json_t *item);
    const char *empty_title, *advice, *example;
} Gallery;

// A link may pick out one thing that a world names. If it does, this drops the others.
static bool pick_named(Page *page, json_t *document, const char *key) {
    const char *name = page_query(page, "name", NULL);
    FOR_EACH_AT(item, document, key) {
        if (text_equal(text_at(item, "name"), name) &&
            text_equal(text_at(item, "world"), page_query(page, "world", ""))) {
            json_object_set_new(document, key, json_pack("[O]", item));
            return true;
        }
    }
    return false;
}

// Gives the API's document, or NULL.
static const json_t *write_gallery(Page *page, const Gallery *gallery) {
    Paging paging;
    json_t *document =
        paging_read(page, TILES_A_PAGE, &paging) ? page_fetch(page, "api/%s", gallery->key) : NULL;
    if (!document) {
        return NULL;
    }
    heading_begin(page);
    if (pick_named(page, document, gallery->key)) {
        html(page->out, "<a class=\"button\" href=\"%s\">Show all</a>", gallery->key);
    }
    heading_end(page);
    if (count_at(document, gallery->key) == 0) {
        write_empty_state(page, gallery->empty_title, gallery->advice, gallery->example);
    }
    html(page->out, "<div class=\"gallery\">");
    FOR_EACH_AT(item, document, gallery->key) {
        if (paging_shows(paging, item_index)) {
            gallery->write_tile(page, item);
        }
    }
    html(page->out, "</div>");
    write_pager(page, paging, (int64_t)count_at(document, gallery->key));
    return document;
}

static const char *short_name(const json_t *asset) {
    return path_file_name(text_at(asset, "name"));
}

// The entry of a list whose id the page's path names, or NULL.
static const json_t *find_asset(Page *page, const char *key) {
    const char *id = http_path_value(page->request, "id");
    const json_t *document = page_fetch(page, "api/%s", key);
    FOR_EACH_AT(asset, document, key) {
        if (text_equal(text_at(asset, "id"), id)) {
            page->title = short_name(asset);
            return asset;
        }
    }
    if (document) {
        error_set(&page->error, ERROR_NOT_FOUND, "none of the %s in memory has the id \"%s\"", key, id);
    }
    return NULL;
}

static void begin_asset_heading(Page *page, const char *gallery_url, const char *gallery_title) {
    html(page->out,
         "<div class=\"heading\"><h1 class=\"breadcrumbs\"><a href=\"%s\">%s</a><span>%s</span></h1>"
         "<div class=\"segments\">",
         gallery_url, gallery_title, page->title);
}

static void end_asset_facts(Page *page, const json_t *asset) {
    write_fact(page, "Memory", format_bytes(page, int_at(asset, "memory")));
    write_fact(page, "Source", text_at(asset, "name"));
    write_fact(page, "Id", text_at(asset, "id"));
    html(page->out, "</dl><h2>Used by</h2>");
    write_users(page, asset);
}

static void write_texture_tile(Page *page, const json_t *texture) {
    const char *id = text_at(texture, "id");
    Tile tile = {page_url(page, "textures/%s", id), page_url(page, "api/textures/%s.png?thumbnail=256", id),
                 short_name(texture),
                 page_text(page, "%s · %s · %s", format_pixel_size(page, texture), text_at(texture, "format"),
                           format_bytes(page, int_at(texture, "memory")))};
    write_tile(page, tile, texture);
}

static void write_monitor_tile(Page *page, const json_t *monitor) {
    const char *world = text_at(monitor, "world");
    const char *view = text_at(monitor, "name");
    Tile tile = {page_url(page, "worlds/%s?view=%s", world, view),
                 page_url(page, "api/worlds/%s/frame.jpg?view=%s", world, view), view,
                 page_text(page, "%s · a view of %s", format_pixel_size(page, monitor), world)};
    write_tile(page, tile, monitor);
}

static bool write_textures(Page *page) {
    static const Gallery gallery = {"textures", write_texture_tile, "No textures yet",
                                    "Give a body a picture or a procedural texture, and it shows up here.",
                                    "\"texture\": \"wood.png\""};
    const json_t *document = write_gallery(page, &gallery);
    if (!document) {
        return false;
    }
    html(page->out, "<p class=\"note\">The targets that a frame is drawn into are on the "
                    "<a href=\"display\">Display</a> page.</p>");
    if (count_at(document, "monitors") > 0) {
        html(page->out, "<h2>Render targets</h2><div class=\"gallery\">");
        FOR_EACH_AT(monitor, document, "monitors") {
            write_monitor_tile(page, monitor);
        }
        html(page->out, "</div>");
    }
    return true;
}

static void write_mip_levels(Page *page, const json_t *texture, const char *picture) {
    enum {
        LARGEST_SHOWN = 128
    };
    html(page->out, "<h2>Mip levels</h2><div class=\"card mips\">");
    int64_t longest = MAX(int_at(texture, "width"), int_at(texture, "height"));
    for (int level = 0; level < int_at(texture, "mip_levels"); level++) {
        if (longest >> level <= LARGEST_SHOWN) {
            html(page->out,
                 "<figure><img class=\"checkered\" src=\"%s&amp;thumbnail=%" PRId64 "\" alt=\"\">"
                 "<figcaption>%d</figcaption></figure>",
                 picture, longest >> level, level);
        }
    }
    html(page->out, "</div>");
}

static bool write_texture(Page *page) {
    static const char *const channel_names[] = {"", "grey", "grey and alpha", "RGB", "RGBA"};
    const json_t *texture = find_asset(page, "textures");
    if (!texture) {
        return false;
    }
    const char *picture = page_url(page, "api/textures/%s.png?channel=%s", text_at(texture, "id"),
                                   page_query(page, "channel", "rgba"));
    begin_asset_heading(page, "textures", "Textures");
    write_choice(page, "channel", NULL, "Colour");
    write_choice(page, "channel", "r", "R");
    write_choice(page, "channel", "g", "G");
    write_choice(page, "channel", "b", "B");
    write_choice(page, "channel", "a", "A");
    heading_end(page);
    html(page->out,
         "<div class=\"split\"><div><a class=\"card showcase\" href=\"%s\"><img class=\"checkered\" "
         "src=\"%s&amp;thumbnail=2048\" alt=\"%s\"></a>",
         picture, picture, page->title);
    write_mip_levels(page, texture, picture);
    html(page->out, "</div><aside class=\"card padded\"><dl>");
    write_fact(page, "Size", format_pixel_size(page, texture));
    write_fact(
        page, "Format",
        page_text(page, "%s, %" PRId64 "-bit", text_at(texture, "format"), int_at(texture, "bit_depth")));
    write_fact(page, "Channels", channel_names[CLAMP(int_at(texture, "channels"), 0, 4)]);
    write_fact(page, "Opaque", flag_at(texture, "has_alpha") ? "no" : "yes");
    write_fact(page, "Mip levels", format_count(page, int_at(texture, "mip_levels")));
    end_asset_facts(page, texture);
    html(page->out, "</aside></div>");
    return true;
}

static const char *primitive_count(Page *page, const json_t *mesh) {
    return int_at(mesh, "lines") > 0 ? format_counted(page, int_at(mesh, "lines"), "line")
                                     : format_counted(page, int_at(mesh, "triangles"), "triangle");
}

static void write_mesh_tile(Page *page, const json_t *mesh) {
    const char *id = text_at(mesh, "id");
    Tile tile = {
        page_url(page, "meshes/%s", id), page_url(page, "api/meshes/%s/preview.png?width=400&height=300", id),
        short_name(mesh),
        page_text(page, "%s · %s", primitive_count(page, mesh), format_bytes(page, int_at(mesh, "memory")))};
    write_tile(page, tile, mesh);
}

static bool write_meshes(Page *page) {
    static const Gallery gallery = {"meshes", write_mesh_tile, "No meshes yet",
                                    "Open a model from the Files page, or name one in a body's shape.",
                                    "\"shape\": {\"type\": \"hull\", \"file\": \"duck.obj\"}"};
    return write_gallery(page, &gallery) != NULL;
}

static const char *mesh_extents(Page *page, const json_t *mesh) {
    const json_t *bounds = json_object_get(mesh, "bounds");
    double size[3];
    for (size_t axis = 0; axis < 3; axis++) {
        size[axis] = json_number_value(json_array_get(json_array_get(bounds, 1), axis)) -
                     json_number_value(json_array_get(json_array_get(bounds, 0), axis));
    }
    return page_text(page, "%.3g × %.3g × %.3g m", size[0], size[1], size[2]);
}

static void write_mesh_materials(Page *page, const json_t *mesh) {
    html(page->out, "<h2>Materials</h2><div class=\"chips\">");
    FOR_EACH_AT(part, mesh, "parts") {
        const char *name = *text_at(part, "material") ? text_at(part, "material") : "unnamed";
        if (*text_at(part, "texture")) {
            html(page->out, "<a href=\"textures/%s\">%s</a>", text_at(part, "texture"), name);
        } else {
            html(page->out, "<span>%s</span>", name);
        }
    }
    html(page->out, "</div>");
}

static void write_collider_choices(Page *page, const json_t *mesh) {
    FOR_EACH_AT(collider, mesh, "colliders") {
        write_choice(page, "collider", text_at(collider, "id"),
                     text_equal(text_at(collider, "type"), "hull") ? "With its hull"
                                                                   : "With its convex pieces");
    }
    if (flag_at(mesh, "collides_as_triangles") || count_at(mesh, "colliders") == 0) {
        write_choice(page, "collider", count_at(mesh, "colliders") > 0 ? text_at(mesh, "id") : "1",
                     count_at(mesh, "colliders") > 0 ? "With its triangles" : "With collider");
    }
}

// The page's `collider` is an id, or 1 for whichever a world uses first.
static const char *collider_query(Page *page) {
    const char *collider = page_query(page, "collider", "0");
    return strlen(collider) > 1 ? page_url(page, "&collider=1&collider_id=%s", collider)
                                : page_url(page, "&collider=%s", collider);
}

static bool write_mesh(Page *page) {
    const json_t *mesh = find_asset(page, "meshes");
    if (!mesh) {
        return false;
    }
    begin_asset_heading(page, "meshes", "Meshes");
    write_choice(page, "collider", NULL, "Mesh");
    write_collider_choices(page, mesh);
    heading_end(page);
    html(
        page->out,
        "<div class=\"split\"><div><div class=\"card turntable\"><img id=\"turntable\" src=\"%s\" alt=\"%s\" "
        "tabindex=\"0\" draggable=\"false\" width=\"880\" height=\"600\"></div>"
        "<p class=\"note\">Drag it, or use the arrow keys, to turn it.</p></div><aside class=\"card "
        "padded\"><dl>",
        page_url(page, "api/meshes/%s/preview.png?width=880&height=600&yaw_deg=35&pitch_deg=20%r",
                 text_at(mesh, "id"), collider_query(page)),
        page->title);
    write_fact(page, "Geometry", primitive_count(page, mesh));
    write_fact(page, "Vertices", format_count(page, int_at(mesh, "vertices")));
    write_fact(page, "Size", mesh_extents(page, mesh));
    write_fact(page, "Closed", flag_at(mesh, "closed") ? "yes" : "no");
    FOR_EACH_AT(collider, mesh, "colliders") {
        write_fact(page, "Collider",
                   page_text(page, "%s, %s", format_counted(page, int_at(collider, "hulls"), "hull"),
                             format_counted(page, int_at(collider, "points"), "point")));
    }
    if (flag_at(mesh, "collides_as_triangles")) {
        write_fact(page, "Collider", "its own shape");
    }
    end_asset_facts(page, mesh);
    write_mesh_materials(page, mesh);
    html(page->out, "</aside></div>");
    return true;
}

static void write_material_tile(Page *page, const json_t *material) {
    const char *world = text_at(material, "world");
    const char *name = text_at(material, "name");
    const char *preview = page_url(page, "api/worlds/%s/materials/%s/preview.png", world, name);
    Tile tile = {preview, page_text(page, "%s?width=400&height=300", preview), name,
                 page_text(page, "%s · specular %.2g", world, number_at(material, "specular"))};
    if (*text_at(material, "shader")) {
        tile.link = page_url(page, "shaders?world=%s&name=%s", world, text_at(material, "shader"));
        tile.facts = page_text(page, "%s · shader %s", world, text_at(material, "shader"));
    } else if (*text_at(material, "texture")) {
        tile.link = page_url(page, "textures/%s", text_at(material, "texture"));
    }
    write_tile(page, tile, material);
}

static bool write_materials(Page *page) {
    static const Gallery gallery = {
        "materials", write_material_tile, "No named materials yet",
        "Name one at the top of a scene, and any body can use it.",
        "\"materials\": {\"brass\": {\"color\": \"#d9a441\", \"specular\": 0.9}}"};
    return write_gallery(page, &gallery) != NULL;
}

const PageDefinition textures_page = {
    PAGE_ROUTE("/textures", "Textures", "Every picture in memory, loaded or procedural, and who uses it"),
    write_textures, "listing.js"};
const PageDefinition texture_page = {
    PAGE_ROUTE("/textures/{id}", "Texture", "One texture, channel by channel"), .write = write_texture};
const PageDefinition meshes_page = {
    PAGE_ROUTE("/meshes", "Meshes", "Every model in memory, with its collider"), write_meshes, "listing.js"};
const PageDefinition mesh_page = {PAGE_ROUTE("/meshes/{id}", "Mesh", "One mesh, to turn"), write_mesh,
                                  "turntable.js"};
const PageDefinition materials_page = {
    PAGE_ROUTE("/materials", "Materials", "The materials that scenes name"), write_materials, "listing.js"};
