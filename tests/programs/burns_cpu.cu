// burns-cpu THREADS: each thread works, sleeps and waits for the GPU by turns. It prints the process's own CPU use.

#include "tests/programs/fault_tools.hpp"

#include <cstdio>
#include <ctime>
#include <vector>

int main(int argc, char** argv) {
    using Clock = std::chrono::steady_clock;
    cudaFree(nullptr);
    std::vector<std::thread> threads(argc > 1 ? std::atoi(argv[1]) : 1);
    const auto began = Clock::now();
    const std::clock_t cpuAtFirst = std::clock();
    for (std::thread& thread : threads)
        thread = std::thread([] {
            cudaStream_t stream = newStream();
            for (int round = 0; round < 100; ++round) {
                LAUNCH(busy, stream, 10'000);
                cudaStreamSynchronize(stream);
                for (const auto until = Clock::now() + std::chrono::milliseconds(3); Clock::now() < until;) {
                }
                workOnCpu(7000);
            }
        });
    for (std::thread& thread : threads)
        thread.join();
    const double cpu = static_cast<double>(std::clock() - cpuAtFirst) / CLOCKS_PER_SEC;
    std::printf("%.1f\n", 100 * cpu / std::chrono::duration<double>(Clock::now() - began).count());
}
