// philox returns four random words for a counter and a key, by Philox4x32-10 (Salmon and others, 2011).
uint4 philox(uint4 c, uint2 key) {
#pragma unroll
    for (int round = 0; round < 10; round++) {
        ulong p = 0xD2511F53UL * c.x, q = 0xCD9E8D57UL * c.z;
        c = (uint4)((uint)(q >> 32) ^ c.y ^ key.x, (uint)q, (uint)(p >> 32) ^ c.w ^ key.y, (uint)p);
        key.x += 0x9E3779B9u, key.y += 0xBB67AE85u;
    }
    return c;
}

// unit returns a number in (0, 1].
float unit(uint word) { return ((word >> 8) + 1) * (1.0f / 16777216); }

// objectives returns (f1, f2) at the i-th random point.
float2 objectives(long i, ulong seed) {
    const uint2 key = (uint2)(seed, seed >> 32);
    const uint4 w = philox((uint4)(i, i >> 32, 0, 0), key), more = philox((uint4)(i, i >> 32, 1, 0), key);
    const float f1 = unit(w.x), g = 1 + 2.25f * (unit(w.y) * unit(w.z) * unit(w.w) * unit(more.x));
    return (float2)(f1, g * (1 - sqrt(f1 / g)));
}
