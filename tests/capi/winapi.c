/* The D3DX names beside the real headers of DirectX 8 or 9, called directly and through pointers. */
#include <stdio.h>

#if DIRECTX == 8
#include <d3d8.h>
typedef D3DVECTOR D3DXVECTOR3;
#define LAYOUT (D3DFVF_XYZ | D3DFVF_NORMAL)
#else
#include <d3dx9.h>
#define LAYOUT 24
#endif

#define BSPHERE_D3DX_NAMES
#include "bsphere.h"

/* With no D3DX header, C cannot know the vector's type. */
#if DIRECTX == 8 && !defined(__cplusplus)
typedef void Vector;
#else
typedef D3DXVECTOR3 Vector;
#endif

#define CHECK(condition) if (!(condition)) return printf("failed: %s\n", #condition), 1

int main(void) {
    HRESULT (WINAPI *sphere)(const Vector *, DWORD, DWORD, Vector *, FLOAT *) = D3DXComputeBoundingSphere;
    HRESULT (WINAPI *box)(const Vector *, DWORD, DWORD, Vector *, Vector *) = &D3DXComputeBoundingBox;
    UINT (WINAPI *size)(DWORD) = D3DXGetFVFVertexSize;
    BOOL (WINAPI *probe)(const Vector *, FLOAT, const Vector *, const Vector *) = D3DXSphereBoundProbe;
    BOOL (WINAPI *box_probe)(const Vector *, const Vector *, const Vector *, const Vector *) = D3DXBoxBoundProbe;
    static const float vertices[12] = {-2, 0, 0, 9, 9, 9, 4, 0, 0, 9, 9, 9};
    const Vector *first = (const Vector *)vertices;
    D3DXVECTOR3 center, low, high;
    float radius;

    CHECK(SUCCEEDED(D3DXComputeBoundingSphere(vertices, 2, LAYOUT, &center, &radius)) && radius == 3);
    CHECK(SUCCEEDED(sphere(first, 2, LAYOUT, &center, &radius)) && center.x == 1 && radius == 3);
    CHECK(SUCCEEDED(box(first, 2, LAYOUT, &low, &high)) && low.x == -2 && high.x == 4 && high.y == 0);
    CHECK(size(D3DFVF_XYZ | D3DFVF_NORMAL) == 24);
    CHECK(probe(&center, radius, &center, &high) && !probe(&center, 1, &high, &high));
    CHECK(box_probe(&low, &high, &center, &high));
    puts("the names fit");
    return 0;
}
