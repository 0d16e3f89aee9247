#include <inlay/core/detail/config.hpp>
#include <inlay/core/vector_path.hpp>

#include <cstdlib>

#if INLAY_X86
#include <cpuid.h>
#endif

namespace inlay {

#if INLAY_X86
namespace {

/// Whether the CPU has all that INLAY_AVX2 names, and the system saves its registers. The builtin
/// that tells this needs a run-time library that clang-cl does not link.
bool ask_cpu_for_avx2() noexcept {
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  constexpr unsigned basic = bit_OSXSAVE | bit_AVX | bit_POPCNT;
  if (__get_cpuid(1, &a, &b, &c, &d) == 0 || (c & basic) != basic) return false;
  __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
  constexpr unsigned sse_and_avx_state = 0b110;
  if ((a & sse_and_avx_state) != sse_and_avx_state) return false;
  constexpr unsigned extended = bit_AVX2 | bit_BMI | bit_BMI2;
  return __get_cpuid_count(7, 0, &a, &b, &c, &d) != 0 && (b & extended) == extended;
}

}  // namespace
#endif

std::string_view vector_path() noexcept {
#if INLAY_X86
  const char* const wanted = std::getenv("INLAY_VECTOR_PATH");
  if (wanted != nullptr && std::string_view(wanted) == "portable") return "portable";
  // Every new world asks, and in a virtual machine each cpuid takes many microseconds.
  static const bool avx2 = ask_cpu_for_avx2();
  return avx2 ? "avx2" : "portable";
#elif defined(__ARM_NEON) || defined(_M_ARM64)
  return "neon";
#else
  return "portable";
#endif
}

}  // namespace inlay
