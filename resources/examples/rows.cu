// Shades a tall picture whose last rows cost ten times its first. An item is one row, and has one block.

namespace picture {

__global__ void shadeRows(float* sums, unsigned totalRows, unsigned steps, unsigned firstRow, unsigned rows) {
    if (blockIdx.x >= rows)
        return;
    const unsigned row = firstRow + blockIdx.x;
    const unsigned rowSteps = steps + static_cast<unsigned>(9.0F * steps * row / totalRows);
    float shade = threadIdx.x / 256.0F;
    for (unsigned step = 0; step < rowSteps; ++step)
        shade = 3.9F * shade * (1 - shade);
    atomicAdd(&sums[row], shade);
}

} // namespace picture
