/* bsphere: bounding spheres for C and C++.
 *
 * Build the library with
 *   cargo rustc --release --lib --no-default-features --features capi --crate-type staticlib
 *
 * A vector is a pointer to three floats of any alignment, so your own vector type will do.
 * Every function may be called from any thread, and keeps no pointer. Fits of more than about
 * 260,000 vertices use a pool of threads, which starts on first use. */
#ifndef BSPHERE_H
#define BSPHERE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bsphere_sphere {
    float center[3];
    float radius;
} bsphere_sphere;

/* Methods. All but BSPHERE_D3DX are certain to hold every vertex. */
enum {
    BSPHERE_EXACT = 0,    /* the smallest sphere */
    BSPHERE_RITTER = 1,   /* as DirectXMath's BoundingSphere::CreateFromPoints */
    BSPHERE_CENTROID = 2, /* about the mean, summed in double precision */
    BSPHERE_D3DX = 3,     /* as D3DXComputeBoundingSphere */
    BSPHERE_PIVOT = 4     /* the smallest about the origin */
};

/* Results of the fits. Treat any other as an error too. */
enum {
    BSPHERE_OK = 0,
    BSPHERE_BAD_ARGUMENT = 1, /* a null pointer, an unknown method, or a stride under 12 */
    BSPHERE_NO_POINTS = 2,
    BSPHERE_NOT_FINITE = 3, /* a coordinate is NaN or infinite */
    BSPHERE_OVERFLOW = 4,   /* the sphere is beyond float */
    BSPHERE_INTERNAL = 5    /* threads could not be started */
};

/* Fits a sphere around `count` positions that lie `stride` bytes apart. The buffer may end right
 * after the last position. On an error, `sphere` is left as it was. */
int bsphere_fit(int method, const void *first_position, size_t count, size_t stride, bsphere_sphere *sphere);

/* Some consecutive entries of an index buffer, such as the vertices of a meshlet. */
typedef struct bsphere_list {
    uint32_t first;
    uint32_t count;
} bsphere_list;

/* Fits a sphere to the vertices of each list, as bsphere_fit would. An index has `index_size` 2 or 4
 * bytes, and `spheres` has room for `list_count`. An empty list is BSPHERE_NO_POINTS, and a list or an
 * index out of range is BSPHERE_BAD_ARGUMENT. On an error nothing is written. More than 256 lists use
 * the pool of threads. */
int bsphere_fit_each(int method, const void *first_position, size_t count, size_t stride, const void *indices,
                     size_t index_count, size_t index_size, const bsphere_list *lists, size_t list_count,
                     bsphere_sphere *spheres);

/* The smallest sphere around `count` spheres, certain to hold them. A negative radius is
 * BSPHERE_BAD_ARGUMENT. On an error, `sphere` is left as it was. */
int bsphere_enclose_spheres(const bsphere_sphere *spheres, size_t count, bsphere_sphere *sphere);

/* Fits a cover: spheres that follow the shape, and hold every point of every triangle and the inside
 * of a closed mesh. `indices` has three for each triangle, of `index_size` 2 or 4 bytes; with none,
 * the vertices are a point cloud. `*sphere_count` is the room in `spheres`, 1 to 1024, and becomes
 * the number used. `overshoot` may be null. An index out of range is BSPHERE_BAD_ARGUMENT, and on an
 * error nothing is written. Uses the pool of threads. */
int bsphere_fit_cover(const void *first_position, size_t count, size_t stride, const void *indices,
                      size_t index_count, size_t index_size, bsphere_sphere *spheres, size_t *sphere_count,
                      float *overshoot);

/* Twins of D3DX functions, with their arguments, results and oddities, as recorded from Wine 8. */

#define BSPHERE_D3D_OK ((int32_t)0)
#define BSPHERE_D3DERR_INVALIDCALL ((int32_t)0x8876086c)

/* Only a null pointer fails. No vertices give a NaN centre and radius 0, as does a NaN coordinate on
 * its axis. A stride of 0 reads the first vertex again and again. */
int32_t bsphere_d3dx_compute_bounding_sphere(const void *first_position, uint32_t count, uint32_t stride,
                                             void *center, float *radius);

/* Only a null pointer fails. The first position is read even if `count` is 0. */
int32_t bsphere_d3dx_compute_bounding_box(const void *first_position, uint32_t count, uint32_t stride,
                                          void *min_corner, void *max_corner);

/* The same two as DirectX 8 has them, with an FVF in place of the stride. One with no position fails. */
int32_t bsphere_d3dx8_compute_bounding_sphere(const void *first_position, uint32_t count, uint32_t fvf,
                                              void *center, float *radius);
int32_t bsphere_d3dx8_compute_bounding_box(const void *first_position, uint32_t count, uint32_t fvf,
                                           void *min_corner, void *max_corner);

/* Validates nothing. */
uint32_t bsphere_d3dx_get_fvf_vertex_size(uint32_t fvf);

/* 1 if the ray meets the shape, and otherwise 0. A null pointer, on which D3DX crashes, gives 0. */
int bsphere_d3dx_sphere_bound_probe(const void *center, float radius, const void *ray_position,
                                    const void *ray_direction);
int bsphere_d3dx_box_bound_probe(const void *min_corner, const void *max_corner, const void *ray_position,
                                 const void *ray_direction);

#ifdef __cplusplus
}
#endif

#endif

/* Define this to call the twins by D3DX's names. Include DirectX's own headers first, or not at all.
 * They say whether the third argument is a stride or DirectX 8's FVF. Without them it is a stride,
 * unless you define BSPHERE_D3DX8. */
#if defined(BSPHERE_D3DX_NAMES) && !defined(D3DXComputeBoundingSphere)

#if defined(BSPHERE_D3DX8) || (defined(DIRECT3D_VERSION) && DIRECT3D_VERSION >= 0x0800 && DIRECT3D_VERSION < 0x0900)
#define BSPHERE_TWIN_SPHERE bsphere_d3dx8_compute_bounding_sphere
#define BSPHERE_TWIN_BOX bsphere_d3dx8_compute_bounding_box
#else
#define BSPHERE_TWIN_SPHERE bsphere_d3dx_compute_bounding_sphere
#define BSPHERE_TWIN_BOX bsphere_d3dx_compute_bounding_box
#ifndef DIRECT3D_VERSION
extern int D3DLIGHT8; /* If this clashes, include DirectX 8's headers before bsphere.h. */
#endif
#endif

#ifndef _WIN32
#define D3DXComputeBoundingSphere BSPHERE_TWIN_SPHERE
#define D3DXComputeBoundingBox BSPHERE_TWIN_BOX
#define D3DXGetFVFVertexSize bsphere_d3dx_get_fvf_vertex_size
#define D3DXSphereBoundProbe bsphere_d3dx_sphere_bound_probe
#define D3DXBoxBoundProbe bsphere_d3dx_box_bound_probe
#else

/* A name that is not called is a WINAPI function with D3DX's types, so that it fits a pointer. */
#if defined(__D3DX9MATH_H__) || defined(__D3DX8MATH_H__)
#define BSPHERE_VECTOR D3DXVECTOR3
#define BSPHERE_WINAPI(result) static __inline result __stdcall
#elif defined(__cplusplus)
#define BSPHERE_WINAPI(result) template <class BSPHERE_VECTOR> result __stdcall
#else
#define BSPHERE_VECTOR void
#define BSPHERE_WINAPI(result) static __inline result __stdcall
#endif

#ifdef __cplusplus
extern "C++" {
#endif
BSPHERE_WINAPI(long) bsphere_winapi_sphere(const BSPHERE_VECTOR *first, unsigned long count, unsigned long layout,
                                           BSPHERE_VECTOR *center, float *radius) {
    return BSPHERE_TWIN_SPHERE(first, count, layout, center, radius);
}
BSPHERE_WINAPI(long) bsphere_winapi_box(const BSPHERE_VECTOR *first, unsigned long count, unsigned long layout,
                                        BSPHERE_VECTOR *low, BSPHERE_VECTOR *high) {
    return BSPHERE_TWIN_BOX(first, count, layout, low, high);
}
static __inline unsigned int __stdcall bsphere_winapi_size(unsigned long fvf) {
    return bsphere_d3dx_get_fvf_vertex_size(fvf);
}
BSPHERE_WINAPI(int) bsphere_winapi_sphere_probe(const BSPHERE_VECTOR *center, float radius,
                                                const BSPHERE_VECTOR *from, const BSPHERE_VECTOR *along) {
    return bsphere_d3dx_sphere_bound_probe(center, radius, from, along);
}
BSPHERE_WINAPI(int) bsphere_winapi_box_probe(const BSPHERE_VECTOR *low, const BSPHERE_VECTOR *high,
                                             const BSPHERE_VECTOR *from, const BSPHERE_VECTOR *along) {
    return bsphere_d3dx_box_bound_probe(low, high, from, along);
}
#ifdef __cplusplus
}
#endif

/* A call goes straight to the twin, which takes any vector type. */
#define bsphere_winapi_sphere(...) BSPHERE_TWIN_SPHERE(__VA_ARGS__)
#define bsphere_winapi_box(...) BSPHERE_TWIN_BOX(__VA_ARGS__)
#define bsphere_winapi_sphere_probe(...) bsphere_d3dx_sphere_bound_probe(__VA_ARGS__)
#define bsphere_winapi_box_probe(...) bsphere_d3dx_box_bound_probe(__VA_ARGS__)

#define D3DXComputeBoundingSphere bsphere_winapi_sphere
#define D3DXComputeBoundingBox bsphere_winapi_box
#define D3DXGetFVFVertexSize bsphere_winapi_size
#define D3DXSphereBoundProbe bsphere_winapi_sphere_probe
#define D3DXBoxBoundProbe bsphere_winapi_box_probe
#endif
#endif
