// The peers' AVX2 builds live in a program of their own, which `bench` starts. In one program the
// linker would keep a single copy of each inline function and template for both builds.

#include "harness/worker.hpp"

int main(int argc, char** argv) { return bench::serve_worker_call(argc, argv); }
