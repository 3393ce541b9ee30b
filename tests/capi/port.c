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

    CHECK(D3DXGetFVFVertexSize(0x112) == sizeof(Vertex));
    CHECK(!FAILED(D3DXComputeBoundingSphere(first, 4, D3DXGetFVFVertexSize(0x112), &center, &radius)));
    CHECK(center.x == 1 && radius == 3);
    CHECK(FAILED(D3DXComputeBoundingSphere(NULL, 4, sizeof(Vertex), &center, &radius)));
    CHECK(!FAILED(D3DXComputeBoundingBox(first, 4, sizeof(Vertex), &low, &high)));
    CHECK(low.x == -2 && high.x == 2);
    CHECK(D3DXSphereBoundProbe(&center, radius, &eye, &ahead) && !D3DXSphereBoundProbe(&center, radius, &eye, &up));
    CHECK(D3DXBoxBoundProbe(&low, &high, &eye, &ahead) && !D3DXBoxBoundProbe(&low, &high, &eye, &up));
    CHECK(!D3DXBoxBoundProbe(NULL, &high, &eye, &ahead));

    for (method = BSPHERE_EXACT; method <= BSPHERE_D3DX; method++) {
        CHECK(bsphere_fit(method, vertices, 4, sizeof(Vertex), &sphere) == BSPHERE_OK);
        CHECK(sphere.radius >= radii[method] && sphere.radius < radii[method] + 1e-5f);
    }
    CHECK(bsphere_fit(BSPHERE_EXACT, vertices, 0, sizeof(Vertex), &sphere) == BSPHERE_NO_POINTS);
    CHECK(bsphere_fit(BSPHERE_EXACT, vertices, 4, 0, &sphere) == BSPHERE_BAD_ARGUMENT);
    CHECK(bsphere_fit(-1, vertices, 4, sizeof(Vertex), &sphere) == BSPHERE_BAD_ARGUMENT);
    CHECK(bsphere_fit(BSPHERE_EXACT, NULL, 4, sizeof(Vertex), &sphere) == BSPHERE_BAD_ARGUMENT);
    puts("the C interface works");
    return 0;
}
