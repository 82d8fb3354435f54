// For each point, the index of the closest other point. An item is one point, and has one thread.

extern "C" __global__ void nearest(const float2* points, int total, int* closest, int first, int count) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count)
        return;
    const int self = first + index;
    float least = 1e30F;
    int found = -1;
    for (int other = 0; other < total; ++other) {
        const float dx = points[other].x - points[self].x;
        const float dy = points[other].y - points[self].y;
        const float squared = dx * dx + dy * dy;
        if (other != self && squared < least) {
            least = squared;
            found = other;
        }
    }
    closest[self] = found;
}
