typedef struct {
    float3 position, velocity;
    int bounces;
} Particle;

__kernel void drift(int n, float dt, __global Particle *p) {
    int i = get_global_id(0);
    if (i < n) p[i].position += dt * p[i].velocity;
}
