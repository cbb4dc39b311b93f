// philox returns four random words for a counter and a key, by Philox4x32-10 (Salmon and others, 2011).
__device__ uint4 philox(uint4 c, uint2 key) {
#pragma unroll
    for (int round = 0; round < 10; round++) {
        unsigned long long p = 0xD2511F53ULL * c.x, q = 0xCD9E8D57ULL * c.z;
        c = make_uint4((unsigned)(q >> 32) ^ c.y ^ key.x, (unsigned)q, (unsigned)(p >> 32) ^ c.w ^ key.y, (unsigned)p);
        key.x += 0x9E3779B9u, key.y += 0xBB67AE85u;
    }
    return c;
}

// unit returns a number in (0, 1].
__device__ float unit(unsigned word) { return ((word >> 8) + 1) * (1.0f / 16777216); }

// objectives returns (f1, f2) at the i-th random point.
__device__ float2 objectives(long long i, unsigned long long seed) {
    const uint2 key = make_uint2(seed, seed >> 32);
    const uint4 w = philox(make_uint4(i, i >> 32, 0, 0), key), more = philox(make_uint4(i, i >> 32, 1, 0), key);
    const float f1 = unit(w.x), g = 1 + 2.25f * (unit(w.y) * unit(w.z) * unit(w.w) * unit(more.x));
    return make_float2(f1, g * (1 - sqrtf(f1 / g)));
}
