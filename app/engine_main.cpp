#include "core/engine/engine_process.hpp"

int main(int argc, char** argv) {
    qs::engineMain(argc, argv);
}
