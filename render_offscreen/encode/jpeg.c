// A picture is compressed in strips, each as a JPEG of its own, and their scans are joined by restart
// markers. That decodes to the same pixels as a single scan.
#include <string.h>
#include <turbojpeg.h>

#include "base/memory.h"
#include "render_offscreen/encode/encode.h"

enum {
    // From this quality on, colour keeps its full resolution, so that thin coloured lines stay sharp.
    FULL_CHROMA_QUALITY = 90,
    // The most for which the blocks of the widest strip can be counted in two bytes.
    STRIP_ROWS = 64
};

// A marker is two bytes. A segment is a marker, its own length in two bytes, and its content.
enum {
    MARKER_SIZE = 2,
    MARKER_BASELINE_FRAME = 0xc0,
    MARKER_FIRST_RESTART = 0xd0,
    MARKER_END = 0xd9,
    MARKER_SCAN = 0xda,
    MARKER_RESTART_INTERVAL = 0xdd,
    RESTART_MARKER_COUNT = 8,
    FRAME_HEIGHT_OFFSET = 5
};

typedef struct Strip {
    unsigned char *bytes;
    unsigned long size;
} Strip;

typedef struct Compression {
    Picture picture;
    int quality, sampling;
    Strip *strips;
    size_t strip_count;
} Compression;

// Offsets into a strip.
typedef struct StripLayout {
    size_t height, scan_header, scan_data;
} StripLayout;

static Strip compress_rows(const Compression *compression, int first_row, int row_count) {
    Picture picture = compression->picture;
    const uint8_t *pixels = picture.pixels + (size_t)first_row * (size_t)picture.width * 4;
    tjhandle compressor = tjInitCompress();
    ASSERT(compressor);
    Strip strip = {0};
    int status = tjCompress2(compressor, pixels, picture.width, 0, row_count, TJPF_RGBX, &strip.bytes,
                             &strip.size, compression->sampling, compression->quality, 0);
    ASSERT(status == 0); // only running out of memory is left to fail it
    tjDestroy(compressor);
    return strip;
}

static void compress_strip(void *context, size_t index, int worker) {
    (void)worker;
    Compression *compression = context;
    int first_row = (int)index * STRIP_ROWS;
    int row_count = MIN(STRIP_ROWS, compression->picture.height - first_row);
    compression->strips[index] = compress_rows(compression, first_row, row_count);
}

static size_t segment_size(const unsigned char *segment) {
    return MARKER_SIZE + ((size_t)segment[2] << 8 | segment[3]);
}

// False unless the strip is one baseline scan without restarts.
static bool find_layout(const Strip *strip, StripLayout *layout) {
    *layout = (StripLayout){0};
    size_t offset = MARKER_SIZE;
    for (; strip->bytes[offset + 1] != MARKER_SCAN; offset += segment_size(strip->bytes + offset)) {
        if (strip->bytes[offset + 1] == MARKER_RESTART_INTERVAL) {
            return false;
        }
        if (strip->bytes[offset + 1] == MARKER_BASELINE_FRAME) {
            layout->height = offset + FRAME_HEIGHT_OFFSET;
        }
    }
    layout->scan_header = offset;
    layout->scan_data = offset + segment_size(strip->bytes + offset);
    return layout->height > 0;
}

// The Huffman tables are among what follows the height.
static bool strips_share_tables(const Compression *compression, const StripLayout *layout) {
    const Strip *strips = compression->strips;
    size_t start = layout->height + 2;
    for (size_t i = 1; i < compression->strip_count; i++) {
        if (strips[i].size < layout->scan_data ||
            memcmp(strips[i].bytes + start, strips[0].bytes + start, layout->scan_data - start) != 0) {
            return false;
        }
    }
    return true;
}

static void append_two_bytes(Buffer *out, int value) {
    buffer_append(out, (uint8_t[]){(uint8_t)(value >> 8), (uint8_t)value}, 2);
}

static void append_marker(Buffer *out, int marker) {
    append_two_bytes(out, 0xff00 | marker);
}

static void append_between(Buffer *out, const Strip *strip, size_t start, size_t end) {
    buffer_append(out, strip->bytes + start, end - start);
}

static void join_strips(const Compression *compression, const StripLayout *layout, Buffer *out) {
    const Strip *strips = compression->strips;
    append_between(out, &strips[0], 0, layout->height);
    append_two_bytes(out, compression->picture.height);
    append_between(out, &strips[0], layout->height + 2, layout->scan_header);

    int block_side = compression->sampling == TJSAMP_444 ? 8 : 16;
    int blocks_across = (compression->picture.width + block_side - 1) / block_side;
    append_marker(out, MARKER_RESTART_INTERVAL);
    append_two_bytes(out, 4);
    append_two_bytes(out, blocks_across * (STRIP_ROWS / block_side));

    append_between(out, &strips[0], layout->scan_header, layout->scan_data);
    for (size_t i = 0; i < compression->strip_count; i++) {
        append_between(out, &strips[i], layout->scan_data, strips[i].size - MARKER_SIZE);
        bool is_last = i + 1 == compression->strip_count;
        append_marker(out, is_last ? MARKER_END : MARKER_FIRST_RESTART + (int)(i % RESTART_MARKER_COUNT));
    }
}

void encode_jpeg(Picture picture, int quality, TaskPool *pool, Buffer *out) {
    Compression compression = {picture, quality,
                               .sampling = quality >= FULL_CHROMA_QUALITY ? TJSAMP_444 : TJSAMP_420};
    compression.strip_count = ((size_t)picture.height + STRIP_ROWS - 1) / STRIP_ROWS;
    compression.strips = NEW_ARRAY(Strip, compression.strip_count);
    task_pool_for(pool, compression.strip_count, compress_strip, &compression);
    StripLayout layout;
    if (find_layout(&compression.strips[0], &layout) && strips_share_tables(&compression, &layout)) {
        join_strips(&compression, &layout, out);
    } else {
        // TurboJPEG obeys TJ_OPTIMIZE, TJ_PROGRESSIVE and the like in the environment.
        Strip whole = compress_rows(&compression, 0, picture.height);
        buffer_append(out, whole.bytes, whole.size);
        tjFree(whole.bytes);
    }
    for (size_t i = 0; i < compression.strip_count; i++) {
        tjFree(compression.strips[i].bytes);
    }
    free(compression.strips);
}
