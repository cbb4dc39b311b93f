// Reads textures, and finds the memory of surfaces.

#include "ptx.h"

#include <math.h>
#include <string.h>

static size_t channelBytes(CUarray_format format) {
    switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8: return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF: return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT: return 4;
    default: return 0;
    }
}

size_t texelBytes(const Image *image) {
    unsigned channels = image->shape.NumChannels;
    return channels == 1 || channels == 2 || channels == 4 ? channels * channelBytes(image->shape.Format) : 0;
}

// extent returns the size of an axis, which is 0 if the image lacks it.
static long extent(const Image *image, int axis) {
    return (size_t[]){image->shape.Width, image->shape.Height, image->shape.Depth}[axis];
}

char *surfaceAt(const Image *image, const int at[3], size_t bytes) {
    long rowBytes = extent(image, 0) * texelBytes(image), height = extent(image, 1) ?: 1, depth = extent(image, 2) ?: 1;
    long y = extent(image, 1) ? at[1] : 0, z = extent(image, 2) ? at[2] : 0;
    if (at[0] < 0 || at[0] + bytes > rowBytes || y < 0 || y >= height || z < 0 || z >= depth) return NULL;
    return image->texels + (z * height + y) * rowBytes + at[0];
}

// address returns the texel that stands at a position, or -1 for the border.
static long address(long i, long n, CUaddress_mode mode) {
    if (i >= 0 && i < n) return i;
    long period = (i % (2 * n) + 2 * n) % (2 * n);
    switch (mode) {
    case CU_TR_ADDRESS_MODE_WRAP: return period % n;
    case CU_TR_ADDRESS_MODE_MIRROR: return period < n ? period : 2 * n - 1 - period;
    case CU_TR_ADDRESS_MODE_CLAMP: return i < 0 ? 0 : n - 1;
    default: return -1;
    }
}

// channelAt returns one channel of a texel as the kernel is to see it.
static double channelAt(const Image *image, const char *texel, int channel) {
    CUarray_format format = image->shape.Format;
    size_t bytes = channelBytes(format);
    union {
        uint32_t bits;
        float real;
    } number = {0};
    memcpy(&number, texel + channel * bytes, bytes);
    if (format == CU_AD_FORMAT_FLOAT) return number.real;
    if (format == CU_AD_FORMAT_HALF) return fromHalf(number.bits);
    bool isSigned = format >= CU_AD_FORMAT_SIGNED_INT8;
    double range = ldexp(1, 8 * bytes), value = number.bits;
    if (isSigned && value >= range / 2) value -= range;
    if (image->modes.flags & CU_TRSF_READ_AS_INTEGER) return value;
    return fmax(value / ((isSigned ? range / 2 : range) - 1), -1);
}

void sample(const Image *image, const double at[3], int layer, uint64_t channels[4]) {
    bool layered = image->shape.Flags & CUDA_ARRAY3D_LAYERED;
    bool linear = image->modes.filterMode == CU_TR_FILTER_MODE_LINEAR;
    double sums[4] = {0};
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        int position[3] = {0, 0, layer};
        for (int axis = 0; axis < 3; axis++) {
            int upper = corner >> axis & 1;
            long n = layered && axis == 2 ? 0 : extent(image, axis);
            double x = image->modes.flags & CU_TRSF_NORMALIZED_COORDINATES ? at[axis] * n : at[axis];
            x -= linear ? 0.5 : 0;
            double fraction = linear && n ? rint((x - floor(x)) * 256) / 256 : 0;
            weight *= upper ? fraction : 1 - fraction;
            CUaddress_mode mode = image->linearMemory ? CU_TR_ADDRESS_MODE_BORDER : image->modes.addressMode[axis];
            if (n) position[axis] = address(floor(x) + upper, n, mode);
        }
        position[0] *= texelBytes(image);
        const char *texel = weight ? surfaceAt(image, position, texelBytes(image)) : NULL;
        for (int i = 0; texel && i < image->shape.NumChannels; i++) sums[i] += weight * channelAt(image, texel, i);
    }
    for (int i = 0; i < 4; i++) {
        float real = sums[i];
        channels[i] = 0;
        if (image->modes.flags & CU_TRSF_READ_AS_INTEGER) channels[i] = (int64_t)sums[i];
        else memcpy(&channels[i], &real, sizeof real);
    }
}
