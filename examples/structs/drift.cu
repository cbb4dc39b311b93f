struct Particle {
    float3 position, velocity;
    int bounces;
};

__global__ void drift(int n, float dt, Particle *p) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    p[i].position.x += dt * p[i].velocity.x;
    p[i].position.y += dt * p[i].velocity.y;
    p[i].position.z += dt * p[i].velocity.z;
}
