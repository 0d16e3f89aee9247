#include <inlay/core/detail/config.hpp>
#include <inlay/core/vector_path.hpp>

#include <cstdlib>

namespace inlay {

std::string_view vector_path() noexcept {
#if INLAY_X86
  const char* const wanted = std::getenv("INLAY_VECTOR_PATH");
  if (wanted != nullptr && std::string_view(wanted) == "portable") return "portable";
  // A static constructor may come here before the one that reads the CPU's features.
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
  return avx2 ? "avx2" : "portable";
#elif defined(__ARM_NEON) || defined(_M_ARM64)
  return "neon";
#else
  return "portable";
#endif
}

}  // namespace inlay
