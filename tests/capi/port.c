/* Code as a DirectX game has it, which must compile unchanged as C and as C++. */
#include <stdio.h>

typedef struct D3DXVECTOR3 { float x, y, z; } D3DXVECTOR3;
typedef struct Vertex { D3DXVECTOR3 position, normal; float u, v; } Vertex;
typedef long HRESULT;
#define FAILED(result) ((HRESULT)(result) < 0)

#define BSPHERE_D3DX_NAMES
#include "bsphere.h"

#define CHECK(condition) if (!(condition)) return printf("failed: %s\n", #condition), 1

int main(void) {
    static const Vertex vertices[4] = {
        {{-2, 0, 0}, {0, 0, 1}, 0, 0}, {{2, 0, 0}, {0, 0, 1}, 0, 0},
        {{2, 0, 0}, {0, 0, 1}, 0, 0}, {{2, 0, 0}, {0, 0, 1}, 0, 0},
    };
    const D3DXVECTOR3 *first = &vertices[0].position;
    const D3DXVECTOR3 eye = {0, 0, -9}, ahead = {0, 0, 1}, up = {0, 1, 0};
    const float radii[4] = {2, 2, 3, 3};
    D3DXVECTOR3 center, low, high;
    float radius;
    bsphere_sphere sphere;
    int method;
    const float rods[4][3] = {{-11, 0, 0}, {-9, 0, 0}, {9, 0, 0}, {11, 0, 0}};
    const uint16_t narrow[6] = {0, 1, 1, 2, 3, 3};
    const uint32_t wide[3] = {0, 1, 4};
    bsphere_sphere cover[4];
    const bsphere_list lists[3] = {{0, 2}, {2, 4}, {5, 2}};
    size_t count = 2;

    CHECK(D3DXGetFVFVertexSize(0x112) == sizeof(Vertex));
    CHECK(!FAILED(D3DXComputeBoundingSphere(first, 4, D3DXGetFVFVertexSize(0x112), &center, &radius)));
    CHECK(center.x == 1 && radius == 3);
    CHECK(FAILED(D3DXComputeBoundingSphere(NULL, 4, sizeof(Vertex), &center, &radius)));
    CHECK(!FAILED(D3DXComputeBoundingBox(first, 4, sizeof(Vertex), &low, &high)));
    CHECK(low.x == -2 && high.x == 2);
    CHECK(D3DXSphereBoundProbe(&center, radius, &eye, &ahead) && !D3DXSphereBoundProbe(&center, radius, &eye, &up));
    CHECK(D3DXBoxBoundProbe(&low, &high, &eye, &ahead) && !D3DXBoxBoundProbe(&low, &high, &eye, &up));
    CHECK(!D3DXBoxBoundProbe(NULL, &high, &eye, &ahead));

    CHECK(!FAILED(bsphere_d3dx8_compute_bounding_sphere(first, 4, 0x112, &center, &radius)) && radius == 3);
    CHECK(FAILED(bsphere_d3dx8_compute_bounding_box(first, 4, sizeof(Vertex), &low, &high)));

    for (method = BSPHERE_EXACT; method <= BSPHERE_D3DX; method++) {
        CHECK(bsphere_fit(method, vertices, 4, sizeof(Vertex), &sphere) == BSPHERE_OK);
        CHECK(sphere.radius >= radii[method] && sphere.radius < radii[method] + 1e-5f);
    }
    CHECK(bsphere_fit(BSPHERE_EXACT, vertices, 0, sizeof(Vertex), &sphere) == BSPHERE_NO_POINTS);
    CHECK(bsphere_fit(BSPHERE_EXACT, vertices, 4, 0, &sphere) == BSPHERE_BAD_ARGUMENT);
    CHECK(bsphere_fit(-1, vertices, 4, sizeof(Vertex), &sphere) == BSPHERE_BAD_ARGUMENT);
    CHECK(bsphere_fit(BSPHERE_EXACT, NULL, 4, sizeof(Vertex), &sphere) == BSPHERE_BAD_ARGUMENT);

    CHECK(bsphere_fit_cover(rods, 4, 12, narrow, 6, 2, cover, &count, &radius) == BSPHERE_OK);
    CHECK(count == 2 && cover[1].radius >= 1 && cover[0].radius < 1.01f && radius > 0.99f && radius < 1.01f);
    CHECK(cover[0].center[0] * cover[1].center[0] < -99);
    CHECK(bsphere_fit_cover(rods, 4, 12, wide, 3, 4, cover, &count, NULL) == BSPHERE_BAD_ARGUMENT);
    count = 4;
    CHECK(bsphere_fit_cover(rods, 4, 12, NULL, 0, 0, cover, &count, NULL) == BSPHERE_OK);
    CHECK(count == 4 && cover[0].radius > 0.0109f && cover[0].radius < 0.0111f); /* a thousandth of the whole */

    CHECK(bsphere_fit_each(BSPHERE_EXACT, rods, 4, 12, narrow, 6, 2, lists, 2, cover) == BSPHERE_OK);
    CHECK(cover[0].center[0] == -10 && cover[1].center[0] == 1 && cover[1].radius >= 10);
    CHECK(bsphere_fit_each(BSPHERE_EXACT, rods, 4, 12, narrow, 6, 2, lists, 3, cover) == BSPHERE_BAD_ARGUMENT);
    CHECK(bsphere_fit_each(BSPHERE_EXACT, rods, 3, 12, narrow, 6, 2, lists, 2, cover) == BSPHERE_BAD_ARGUMENT);
    CHECK(bsphere_enclose_spheres(cover, 2, &sphere) == BSPHERE_OK);
    CHECK(sphere.radius >= 11 && sphere.radius < 11.0001f);
    cover[0].radius = -1;
    CHECK(bsphere_enclose_spheres(cover, 2, &sphere) == BSPHERE_BAD_ARGUMENT);
    puts("the C interface works");
    return 0;
}
