#include <turbojpeg.h>

#include "render_offscreen/encode/encode.h"

// From this quality on, colour keeps its full resolution, so that thin coloured lines stay sharp.
enum {
    FULL_CHROMA_QUALITY = 90
};

void encode_jpeg(Picture picture, int quality, Buffer *out) {
    tjhandle compressor = tjInitCompress();
    ASSERT(compressor);
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    int sampling = quality >= FULL_CHROMA_QUALITY ? TJSAMP_444 : TJSAMP_420;
    bool encoded = tjCompress2(compressor, picture.pixels, picture.width, 0, picture.height, TJPF_RGBX,
                               &bytes, &size, sampling, quality, 0) == 0;
    ASSERT(encoded); // only running out of memory is left to fail it
    buffer_append(out, bytes, size);
    tjFree(bytes);
    tjDestroy(compressor);
}
