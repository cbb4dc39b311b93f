// Small programs, right and wrong. The first argument picks one.
// A comment that starts with @ names its line for the tests.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenes.cuh"

struct Particle { float x, y; char kind; double mass; };
struct View { float *data; int n; };

#define ID (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void fill(float *out, int n) { int i = ID; if (i < n) out[i] = i; } // @fill
__global__ void fillAll(float *out) { out[ID] = 1; } // @fillAll
__global__ void fillFrom(float *out, int from, int n) { int i = from + ID; if (i < n) out[i] = i; }
__global__ void fillTo(float *out, int n) { int i = ID; if (i <= n) out[i] = i; }
__global__ void fillKnown(float *out) { if (ID < 1000) out[ID] = 1; }
__global__ void pick(float *out, int *taken) { if (taken[1]) out[atomicAdd(taken, 1)] = 1; }
__global__ void fillBlock(float *out) { out[threadIdx.x] = 2; }
__global__ void twice(float *x, int n) { int i = ID; if (i < n) x[i] *= 2; } // @twice
__global__ void total(const float *x, float *sum, int n) { int i = ID; if (i < n) atomicAdd(sum, x[i]); }
__global__ void strided(float *out, int n) { for (int i = ID; i < n; i += gridDim.x * blockDim.x) out[i] = i; }
__global__ void inner(float *out, int n) { int i = ID; if (i > 0 && i < n - 1) out[i] = i; }
__global__ void place(Particle *p) { p[ID].x = p[ID].y = 0; p[ID].kind = 1; p[ID].mass = 1; }
__global__ void collide(Particle *p) { p[3].mass = threadIdx.x; } // @collide
__global__ void clear(View view) { if (ID < view.n) view.data[ID] = 0; }
__global__ void clearDeep(View *view) { view->data[ID] = 0; }
__global__ void scatter(const int *to, float *out) { out[to[ID]] = ID; }
__global__ void spin(volatile int *flag) { for (int i = 0; *flag == 0; i++) flag[1] = i; } // @spin
__global__ void smooth(const float *x, float *out) { int i = ID; out[i] = x[i - 1] + x[i + 1]; }
__global__ void rounded(float *out, float from) { out[ID] = out[32 + (int)(from + (int)ID) % 8]; } // @rounded
__global__ void fillEven(float *out, int n) { int i = 2 * ID; if (i < n) out[i] = i; }
__global__ void fillAdded(float *out, int n) { int i = blockIdx.x + threadIdx.x; if (i < n) out[i] = i; }
__global__ void fillEvery(float *out, int step, int n) { int i = ID; if (i < n && i % step == 0) out[i / step] = i; }
__global__ void fillHalf(float *out, int n) { int i = ID; if (i < n / 2) out[i] = i; }
__global__ void count(int *out) { out[ID] = ID; }

__global__ void plane(float *out, int width, int height) {
    int x = ID, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) out[y * width + x] = x;
}

__global__ void planeAll(float *out, int width, int height) { out[(blockIdx.y * blockDim.y + threadIdx.y) * width + ID] = height; }

__global__ void planeEither(float *out, int width, int height) {
    int x = ID, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width || y < height) out[y * width + x] = x;
}

__global__ void planeColumns(float *out, int width, int height) {
    if (ID < width) out[(blockIdx.y * blockDim.y + threadIdx.y) * width + ID] = height;
}

// The second test wraps around when a block has more than n threads.
__global__ void fillTwo(float *out, int n) {
    if (ID < n) out[ID] = 1;
    if (ID < n - blockDim.x) out[ID + blockDim.x] = 2;
}

__global__ void reverse(float *x) {
    extern __shared__ float tile[];
    tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

__global__ void inStep(float *x) {
    __shared__ volatile float tile[33];
    tile[threadIdx.x] = x[threadIdx.x];
    x[threadIdx.x] = tile[threadIdx.x ^ 1];
}

__device__ float table[1000];
__global__ void fillTable(int n) { int i = ID; if (i < n) table[i] = i; }

__device__ float *pair(float x) {
    float both[2] = {x, -x};
    return both; // @pair
}

__device__ float *unused() {
    float one[1] = {1};
    return one;
}

__global__ void dangling(float *out) { out[ID] = pair(ID)[1]; }

extern "C" int cublasCreate_v2(void *);

static float host[1 << 16];

static float *zeros(int n) {
    float *x;
    cudaMalloc(&x, n * sizeof(float)); // @zeros
    cudaMemset(x, 0, n * sizeof(float));
    return x;
}

static void back(void *x, int n) { cudaMemcpy(host, x, n * sizeof(float), cudaMemcpyDeviceToHost); } // @back

#define SCENE(name) if (!strcmp(argv[1], name))

int main(int argc, char **argv) {
    const int n = 1000;
    float *d_x;
    cudaMalloc((void **)&d_x, n * sizeof(float)); // @d_x

    SCENE("right") { fill<<<4, 256>>>(d_x, n); back(d_x, n); printf("last %g\n", host[n - 1]); }
    SCENE("right strided") { strided<<<3, 256>>>(d_x, n); back(d_x, n); }
    SCENE("right oversized") { fill<<<n, 256>>>(d_x, n); back(d_x, n); }
    SCENE("right partly used") { fill<<<2, 256>>>(d_x, 400); back(d_x, n); }
    SCENE("right half") { fillAll<<<2, 256>>>(d_x); back(d_x, n); }
    SCENE("right borders") { inner<<<4, 256>>>(d_x, n); back(d_x, n); }
    SCENE("right remainder") { fill<<<3, 256>>>(d_x, n); fillFrom<<<1, 256>>>(d_x, 768, n); back(d_x, n); }
    SCENE("right remainder first") { fillFrom<<<1, 256>>>(d_x, 768, n); fill<<<3, 256>>>(d_x, n); back(d_x, n); }
    SCENE("right remainder on host") { fill<<<3, 256>>>(d_x, n); back(d_x, 768); }
    SCENE("right chunks") { for (int i = 0; i < n; i += 192) fillFrom<<<3, 64>>>(d_x, i, n); back(d_x, n); }
    SCENE("right growing") { for (int i = 1; i <= 4; i++) fill<<<i, 256>>>(d_x, n); back(d_x, n); }
    SCENE("right none picked") { pick<<<4, 250>>>(d_x, (int *)zeros(2)); back(d_x, n); }
    SCENE("right quarter") { fill<<<4, 256>>>(d_x, n); back(d_x, n / 4); }
    SCENE("right warm-up") {
        twice<<<1, 32>>>(zeros(n), n);
        twice<<<4, 256>>>(zeros(n), n);
    }
    SCENE("right but rounded") rounded<<<1, 32>>>(zeros(n), 1 << 24);
    SCENE("right padding") { place<<<1, 100>>>((Particle *)d_x); back(d_x, 600); }
    SCENE("right plane") { plane<<<dim3(3, 2), dim3(16, 16)>>>(d_x, 40, 25); back(d_x, n); }
    SCENE("right row") { plane<<<4, 256>>>(d_x, n, 1); back(d_x, n); }
    SCENE("right result for each warp") { fillEvery<<<4, 256>>>(d_x, 32, n); back(d_x, n); }
    SCENE("right but overwritten") { fill<<<4, 256>>>(d_x, n); cudaMemcpy(d_x, host, 4 * n, cudaMemcpyHostToDevice); }
    SCENE("right but early") {
        cudaMemcpy(host, d_x, 4 * n, cudaMemcpyDeviceToHost); // @early
        fill<<<4, 256>>>(d_x, n);
        back(d_x, n);
    }
    SCENE("right retry") {
        for (int block = 2048; fill<<<1, block>>>(d_x, n), cudaGetLastError() != cudaSuccess;) block /= 2;
    }

    SCENE("global as grid") fillAll<<<n, 64>>>(d_x); // @global
    SCENE("global as grid and off by one") fillTo<<<n, 64>>>(d_x, n);
    SCENE("test of either axis") planeEither<<<dim3(3, 2), dim3(16, 16)>>>(d_x, 40, 25);
    SCENE("test of one axis") planeColumns<<<dim3(3, 2), dim3(16, 16)>>>(d_x, 40, 25);
    SCENE("test that wraps") fillTwo<<<1, 1024>>>(d_x, n);
    SCENE("no test") fillAll<<<4, 256>>>(d_x);
    SCENE("no test in a plane") planeAll<<<dim3(3, 2), dim3(16, 16)>>>(d_x, 40, 25);
    SCENE("off by one") fillTo<<<4, 256>>>(d_x, n);
    SCENE("too small") fill<<<8, 256>>>(d_x, 2 * n);
    SCENE("no sizeof") fill<<<16, 256>>>(d_x, 4 * n);
    SCENE("wrapper") {
        zeros(n);
        twice<<<4, 256>>>(zeros(10), n); // @wrapper
    }
    SCENE("repeated") for (int i = 0; i < 20; i++) fill<<<4, 256>>>(d_x, n + i);
    SCENE("rounded down") { fill<<<n / 256, 256>>>(d_x, n); back(d_x, n); } // @down
    SCENE("rounded down in place") { float *x = zeros(n); twice<<<n / 256, 256>>>(x, n); back(x, n); }
    SCENE("rounded down untested") { fillAll<<<n / 256, 256>>>(d_x); back(d_x, n); }
    SCENE("rounded down sum") total<<<n / 256, 256>>>(zeros(n), zeros(1), n);
    SCENE("rounded down plane") plane<<<dim3(40 / 16, 2), dim3(16, 16)>>>(d_x, 40, 25);
    SCENE("rounded to none") fill<<<100 / 256, 256>>>(d_x, 100);
    SCENE("one block") { fill<<<1, 256>>>(d_x, n); back(d_x, n); }
    SCENE("one block of a constant") { fillKnown<<<1, 256>>>(d_x); back(d_x, n); }
    SCENE("swapped axes") plane<<<dim3(1, 3), dim3(16, 16)>>>(d_x, 40, 10);
    SCENE("no blockIdx") { fillBlock<<<4, 250>>>(d_x); back(d_x, n); }
    SCENE("added blockIdx") { fillAdded<<<32, 32>>>(d_x, n); back(d_x, n); }
    SCENE("every other") { fillEven<<<4, 256>>>(d_x, n); back(d_x, n); }
    SCENE("no second axis") plane<<<4, 256>>>(d_x, 40, 25);
    SCENE("rounded down and freed") { fill<<<3, 256>>>(d_x, n); cudaFree(d_x); }
    SCENE("rounded down and read") {
        fill<<<3, 256>>>(d_x, n); // @first
        twice<<<4, 256>>>(d_x, n);
    }
    SCENE("rounded down variable") fillTable<<<n / 256, 256>>>(n);
    SCENE("half by its test") { fillHalf<<<2, 250>>>(d_x, n); back(d_x, n); }
    SCENE("warp in step") inStep<<<1, 32>>>(zeros(32));
    SCENE("right but for a sizeof") { fill<<<4, 256>>>(d_x, n); cudaMemcpy(host, d_x, sizeof(d_x), cudaMemcpyDefault); }
    SCENE("past the end") back(d_x + n, 1);
    SCENE("null then abort") { fill<<<4, 256>>>(NULL, n); if (cudaDeviceSynchronize()) abort(); }
    SCENE("right in two steps") { fillEven<<<4, 256>>>(d_x, n); back(d_x, n); fill<<<4, 256>>>(d_x, n); }
    size_t pitch;
    SCENE("pitch ignored back") {
        cudaMallocPitch(&d_x, &pitch, 40 * sizeof(float), 25);
        cudaMemset2D(d_x, pitch, 0, 40 * sizeof(float), 25);
        back(d_x, n);
    }
    SCENE("pitch ignored there") {
        cudaMallocPitch(&d_x, &pitch, 40 * sizeof(float), 25);
        cudaMemcpy(d_x, host, n * sizeof(float), cudaMemcpyHostToDevice);
        twice<<<1, 40>>>(d_x + 24 * pitch / sizeof(float), 40);
    }
    SCENE("long fill") cudaMemset(d_x, 0, n * sizeof(double));
    SCENE("failed launch") { fill<<<1, 2048>>>(d_x, n); back(d_x, n); } // @failed
    SCENE("never launched") { fill<<<4, 256>>>(zeros(n), n); back(d_x, n); }
    SCENE("failed launch and read") { fill<<<1, 2048>>>(d_x, n); twice<<<4, 256>>>(d_x, n); } // @refused
    SCENE("no copy and read twice") {
        total<<<4, 256>>>(d_x, zeros(1), n);
        twice<<<4, 256>>>(d_x, n);
    }
    SCENE("copy first") { back(d_x, n); fill<<<4, 256>>>(d_x, n); } // @late
    SCENE("copy first in a loop") for (int i = 0; i < argc; i++) { back(d_x, n); fill<<<4, 256>>>(d_x, n); }
    SCENE("copy first and elsewhere") {
        back(d_x, n);
        fill<<<4, 256>>>(d_x, n);
        cudaMemcpy(malloc(4 * n), d_x, 4 * n, cudaMemcpyDeviceToHost);
    }
    SCENE("copy first and a part") { back(d_x, n); fill<<<4, 256>>>(d_x, n); cudaMemcpy(host, d_x, 40, cudaMemcpyDefault); }
    SCENE("copy first and fail") {
        back(d_x, n);
        fill<<<4, 256>>>(d_x, n);
        cudaMemcpy(host, d_x, 4 * n, cudaMemcpyDeviceToHost);
        return 1;
    }
    SCENE("host pointer") twice<<<4, 256>>>((float *)calloc(n, 4), n);
    SCENE("host pointer in a struct") clear<<<4, 256>>>(View{host, n});
    SCENE("shallow copy") {
        View view = {host, n};
        cudaMemcpy(d_x, &view, sizeof view, cudaMemcpyHostToDevice);
        clearDeep<<<1, 32>>>((View *)d_x);
    }
    SCENE("null") fill<<<4, 256>>>(NULL, n);
    SCENE("long copy") cudaMemcpy(d_x, host, 4 * n * sizeof(float), cudaMemcpyHostToDevice); // @long
    SCENE("long for the host") cudaMemcpy(malloc(n), zeros(n), n * sizeof(float), cudaMemcpyDeviceToHost);
    SCENE("long for an array") {
        static float few[10], spare[n];
        cudaMemcpy(d_x, few, sizeof spare, cudaMemcpyHostToDevice);
    }
    SCENE("long for the stack") {
        float one;
        cudaMemcpy(d_x, &one, 8, cudaMemcpyHostToDevice);
    }
    SCENE("short copy") { cudaMemcpy(d_x, host, n, cudaMemcpyHostToDevice); twice<<<4, 256>>>(d_x, n); } // @short
    SCENE("no copy") twice<<<4, 256>>>(d_x, n);
    SCENE("wrong way") cudaMemcpy(host, d_x, n * sizeof(float), cudaMemcpyHostToDevice); // @way
    SCENE("copy to null") cudaMemcpy(NULL, host, 4 * n, cudaMemcpyHostToDevice);
    SCENE("copy from null") cudaMemcpy(d_x, NULL, 4 * n, cudaMemcpyDeviceToDevice);
    SCENE("copy to a pointer") cudaMemcpy(&d_x, host, 8, cudaMemcpyHostToDevice);
    SCENE("copy from nowhere") cudaMemcpy(host, (void *)0x1234, 4 * n, cudaMemcpyDeviceToHost);
    SCENE("copy within the device") cudaMemcpy(host, d_x, 4 * n, cudaMemcpyDeviceToDevice);
    SCENE("after free") { cudaFree(d_x); fill<<<4, 256>>>(d_x, n); } // @free
    SCENE("freed twice") { cudaFree(d_x); cudaFree(d_x); }
    SCENE("dereference") d_x[5] = 1; // @dereference
    SCENE("abort") { fill<<<4, 256>>>(d_x, n); abort(); } // @abort
    SCENE("status") { fill<<<4, 256>>>(d_x, n); return 3; }
    SCENE("library") cublasCreate_v2(NULL); // @library
    SCENE("usage") return 1;
    SCENE("same work") twice<<<4, dim3(256, 2)>>>(zeros(n), n);
    SCENE("edges") smooth<<<4, 250>>>(zeros(n), d_x);
    SCENE("field") collide<<<1, 32>>>((Particle *)d_x);
    SCENE("shared") reverse<<<1, 64, 64>>>(zeros(64));
    SCENE("template") shift<double><<<1, 32>>>((double *)zeros(64));
    SCENE("dangling") dangling<<<1, 32>>>(d_x);
    SCENE("endless") spin<<<1, 1>>>((int *)zeros(2));
    SCENE("endless host") for (volatile int i = 0;;) i = i + 1;

    const int large = 1 << 22;
    float *d_large;
    int *d_to;
    cudaMalloc(&d_large, large * sizeof(float));
    cudaMalloc(&d_to, large * sizeof(int));
    SCENE("large") { fill<<<large / 256, 256>>>(d_large, large); twice<<<4, 256>>>(d_large, n); back(d_large, n); }
    SCENE("large strided") strided<<<3000, 256>>>(d_large, large);
    SCENE("large overrun") { fillAll<<<large / 256 + 1, 256>>>(d_large); puts("went on"); }
    SCENE("large then overrun") { fill<<<large / 256, 256>>>(d_large, large); fillAll<<<4, 256>>>(d_x); }
    SCENE("large then steered") { count<<<large / 256, 256>>>(d_to); scatter<<<4, 256>>>(d_to, d_large); }
    return 0;
}
