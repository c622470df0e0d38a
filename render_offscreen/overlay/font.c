#include "render_offscreen/overlay/font.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include <string.h>

#include "base/log.h"
#include "base/text.h"

enum {
    PAGE_GLYPHS = 128,
    GLYPH_GAP = 2, // so that filtering never reaches a neighbour
    CACHE_BYTES = 32 << 20,
    REPLACEMENT_CHARACTER = 0xFFFD,
};

// Where Debian, Fedora, Arch and Alpine keep it.
static const char *const font_paths[] = {
    "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
    "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf",
    "/usr/share/fonts/TTF/DejaVuSans.ttf",
    "/usr/share/fonts/dejavu/DejaVuSans.ttf",
};

typedef struct Glyph {
    int x, y, width, height; // in its page
    int left, top;           // from the pen, and from the top of the line
    int advance;
} Glyph;

typedef struct GlyphPage {
    Glyph glyphs[PAGE_GLYPHS];
    const Asset *image;
} GlyphPage;

typedef struct PageKey {
    int line_height;
    uint32_t first_code_point;
} PageKey;

struct Font {
    bool searched;
    FT_Library library;
    FT_Face face; // NULL if there is no font
    Map pages;
    size_t cached_bytes;
};

Font *font_create(void) {
    return NEW(Font);
}

static void drop_pages(Font *font) {
    size_t position = 0;
    for (GlyphPage *page; (page = map_next(&font->pages, &position));) {
        asset_release(page->image);
        free(page);
    }
    map_free(&font->pages);
    font->cached_bytes = 0;
}

void font_destroy(Font *font) {
    drop_pages(font);
    FT_Done_FreeType(font->library);
    free(font);
}

static bool open_face(Font *font, const char *path) {
    return font->library && FT_New_Face(font->library, path, 0, &font->face) == 0;
}

static void find_face(Font *font) {
    FT_Init_FreeType(&font->library);
    const char *chosen = getenv("ORRERY_FONT");
    bool is_chosen = chosen && *chosen;
    const char *const *paths = is_chosen ? &chosen : font_paths;
    for (size_t i = 0; i < (is_chosen ? 1 : COUNT_OF(font_paths)); i++) {
        if (open_face(font, paths[i])) {
            return;
        }
    }
    log_warning("frames have no text, because %s cannot be read: install fonts-dejavu-core, or set "
                "ORRERY_FONT to another font's file",
                is_chosen ? chosen : "DejaVu Sans");
}

static bool has_face(Font *font) {
    if (!font->searched) {
        font->searched = true;
        find_face(font);
    }
    return font->face;
}

// Packs glyphs from left to right in rows, and grows downward.
typedef struct Shelves {
    int width, x, y, row_height;
    Buffer pixels;
} Shelves;

static void shelve(Shelves *shelves, const FT_Bitmap *bitmap, Glyph *glyph) {
    static const uint8_t clear_white[4] = {255, 255, 255, 0};
    if (shelves->x + glyph->width + GLYPH_GAP > shelves->width) {
        shelves->x = GLYPH_GAP;
        shelves->y += shelves->row_height + GLYPH_GAP;
        shelves->row_height = 0;
    }
    glyph->x = shelves->x;
    glyph->y = shelves->y;
    shelves->x += glyph->width + GLYPH_GAP;
    shelves->row_height = MAX(shelves->row_height, glyph->height);

    size_t row_bytes = 4 * (size_t)shelves->width;
    while (shelves->pixels.size < row_bytes * (size_t)(glyph->y + glyph->height + GLYPH_GAP)) {
        buffer_append(&shelves->pixels, clear_white, sizeof clear_white);
    }
    for (int row = 0; row < glyph->height; row++) {
        char *line = shelves->pixels.data + row_bytes * (size_t)(glyph->y + row);
        for (int column = 0; column < glyph->width; column++) {
            line[4 * (glyph->x + column) + 3] = (char)bitmap->buffer[row * bitmap->pitch + column];
        }
    }
}

static GlyphPage *make_page(FT_Face face, PageKey key) {
    int line_units = face->ascender - face->descender;
    int baseline = (key.line_height * face->ascender + line_units / 2) / line_units;
    FT_Set_Pixel_Sizes(face, 0,
                       (FT_UInt)((key.line_height * face->units_per_EM + line_units / 2) / line_units));

    GlyphPage *page = NEW(GlyphPage);
    Shelves shelves = {.width = 8 * key.line_height, .x = GLYPH_GAP, .y = GLYPH_GAP};
    shelve(&shelves, NULL, &(Glyph){0}); // no page is then empty
    for (uint32_t i = 0; i < PAGE_GLYPHS; i++) {
        if (FT_Load_Char(face, key.first_code_point + i, FT_LOAD_RENDER | FT_LOAD_TARGET_LIGHT) != 0) {
            continue;
        }
        FT_GlyphSlot slot = face->glyph;
        page->glyphs[i] = (Glyph){.width = MIN((int)slot->bitmap.width, shelves.width - 2 * GLYPH_GAP),
                                  .height = (int)slot->bitmap.rows,
                                  .left = slot->bitmap_left,
                                  .top = baseline - slot->bitmap_top,
                                  .advance = (int)((slot->advance.x + 32) / 64)};
        shelve(&shelves, &slot->bitmap, &page->glyphs[i]);
    }
    int height = (int)(shelves.pixels.size / 4 / (size_t)shelves.width);
    page->image =
        image_asset_create(NULL, "glyphs", shelves.width, height, (uint8_t *)shelves.pixels.data, NULL);
    buffer_free(&shelves.pixels);
    return page;
}

// Valid until the next call. Its image is NULL if it is past the limit on images.
static const GlyphPage *find_page(Font *font, PageKey key) {
    GlyphPage *page = map_get(&font->pages, &key, sizeof key);
    if (!page) {
        if (font->cached_bytes > CACHE_BYTES) {
            drop_pages(font);
        }
        page = make_page(font->face, key);
        font->cached_bytes += sizeof *page + (page->image ? asset_memory_size(page->image) : 0);
        map_put(&font->pages, &key, sizeof key, page);
    }
    return page;
}

static OverlayQuad glyph_quad(const Glyph *glyph, const Asset *page, int pen, int top, Rgba color) {
    float page_width = (float)page->image->width;
    float page_height = (float)page->image->height;
    return (OverlayQuad){
        .left = (float)(pen + glyph->left),
        .top = (float)(top + glyph->top),
        .right = (float)(pen + glyph->left + glyph->width),
        .bottom = (float)(top + glyph->top + glyph->height),
        .uv = {(float)glyph->x / page_width, (float)glyph->y / page_height,
               (float)(glyph->x + glyph->width) / page_width,
               (float)(glyph->y + glyph->height) / page_height},
        .color = color,
        .image = page,
    };
}

// Returns where the pen ends. With no list it only measures.
static int lay_out(Font *font, const char *text, size_t size, int line_height, int pen, int top, Rgba color,
                   OverlayList *list) {
    for (size_t at = 0; at < size && has_face(font);) {
        uint32_t code_point;
        size_t length = text_decode_utf8(text + at, size - at, &code_point);
        code_point = length ? code_point : REPLACEMENT_CHARACTER;
        at += MAX(length, 1);

        const GlyphPage *page =
            find_page(font, (PageKey){line_height, code_point / PAGE_GLYPHS * PAGE_GLYPHS});
        const Glyph *glyph = &page->glyphs[code_point % PAGE_GLYPHS];
        if (list && page->image && glyph->width > 0) {
            asset_set_add(&list->images, page->image);
            const Asset *kept = asset_set_find(&list->images, page->image->id);
            ARRAY_PUSH(&list->quads, glyph_quad(glyph, kept, pen, top, color));
        }
        pen += glyph->advance;
    }
    return pen;
}

int font_measure(Font *font, const char *text, size_t size, int line_height) {
    return lay_out(font, text, size, line_height, 0, 0, (Rgba){0}, NULL);
}

void font_draw(Font *font, const char *text, size_t size, int line_height, int left, int top, Rgba color,
               OverlayList *list) {
    lay_out(font, text, size, line_height, left, top, color, list);
}
