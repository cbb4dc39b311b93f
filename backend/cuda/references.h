// The texture and surface references that CUDA 12 removed, made of the objects that took their place.
// A reference is a variable that holds an object's handle, which the host sets.

#if __CUDACC_VER_MAJOR__ < 12
#define texture twinbench_texture
#define surface twinbench_surface
#endif

template <class T, int shape = 1, cudaTextureReadMode mode = cudaReadModeElementType> struct texture {
    cudaTextureObject_t handle;
};

// The functions of surface objects take one as it is.
template <class T, int shape = 1> struct surface {
    cudaSurfaceObject_t handle;
    __device__ operator cudaSurfaceObject_t() const { return handle; }
};

namespace twinbench_references {

// What a fetch returns.
template <class T, cudaTextureReadMode mode> struct texel { typedef T type; };
template <class T> struct texel<T, cudaReadModeNormalizedFloat> { typedef float type; };

// What a gather returns: one channel of four texels.
template <class T> struct four;

#define TWINBENCH_CHANNELS(scalar, name)                                                 \
    template <> struct four<scalar> { typedef name##4 type; };                           \
    template <> struct four<name##1> { typedef name##4 type; };                          \
    template <> struct four<name##2> { typedef name##4 type; };                          \
    template <> struct four<name##4> { typedef name##4 type; };                          \
    template <> struct texel<name##1, cudaReadModeNormalizedFloat> { typedef float1 type; }; \
    template <> struct texel<name##2, cudaReadModeNormalizedFloat> { typedef float2 type; }; \
    template <> struct texel<name##4, cudaReadModeNormalizedFloat> { typedef float4 type; };

TWINBENCH_CHANNELS(char, char)
TWINBENCH_CHANNELS(unsigned char, uchar)
TWINBENCH_CHANNELS(short, short)
TWINBENCH_CHANNELS(unsigned short, ushort)
TWINBENCH_CHANNELS(int, int)
TWINBENCH_CHANNELS(unsigned int, uint)
TWINBENCH_CHANNELS(float, float)
template <> struct four<signed char> { typedef char4 type; };

} // namespace twinbench_references

#define TWINBENCH_LIST(...) __VA_ARGS__
#define TWINBENCH_FETCH(name, shape, parameters, arguments)                                                    \
    template <class T, cudaTextureReadMode mode>                                                               \
    __device__ __forceinline__ typename twinbench_references::texel<T, mode>::type                             \
    name(texture<T, shape, mode> t, TWINBENCH_LIST parameters) {                                               \
        return name<typename twinbench_references::texel<T, mode>::type>(t.handle, TWINBENCH_LIST arguments); \
    }

// A fetch, the same at a level of detail, and the same with gradients.
#define TWINBENCH_FETCHES(name, shape, gradient, parameters, arguments)                                            \
    TWINBENCH_FETCH(name, shape, parameters, arguments)                                                            \
    TWINBENCH_FETCH(name##Lod, shape, (TWINBENCH_LIST parameters, float level), (TWINBENCH_LIST arguments, level)) \
    TWINBENCH_FETCH(name##Grad, shape, (TWINBENCH_LIST parameters, gradient dx, gradient dy),                      \
                    (TWINBENCH_LIST arguments, dx, dy))

TWINBENCH_FETCH(tex1Dfetch, cudaTextureType1D, (int x), (x))
TWINBENCH_FETCHES(tex1D, cudaTextureType1D, float, (float x), (x))
TWINBENCH_FETCHES(tex2D, cudaTextureType2D, float2, (float x, float y), (x, y))
TWINBENCH_FETCHES(tex3D, cudaTextureType3D, float4, (float x, float y, float z), (x, y, z))
TWINBENCH_FETCHES(tex1DLayered, cudaTextureType1DLayered, float, (float x, int layer), (x, layer))
TWINBENCH_FETCHES(tex2DLayered, cudaTextureType2DLayered, float2, (float x, float y, int layer), (x, y, layer))
TWINBENCH_FETCHES(texCubemap, cudaTextureTypeCubemap, float4, (float x, float y, float z), (x, y, z))
TWINBENCH_FETCHES(texCubemapLayered, cudaTextureTypeCubemapLayered, float4, (float x, float y, float z, int layer),
                  (x, y, z, layer))

template <class T, cudaTextureReadMode mode,
          class Four = typename twinbench_references::four<typename twinbench_references::texel<T, mode>::type>::type>
__device__ __forceinline__ Four tex2Dgather(texture<T, cudaTextureType2D, mode> t, float x, float y, int channel = 0) {
    return tex2Dgather<Four>(t.handle, x, y, channel);
}
