// Compiles only if the public headers survive the macros of <windows.h> and Qt that have ordinary
// words for names. The standard headers come first, since they are not on trial.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cmath>
#include <deque>
#include <filesystem>
#include <functional>
#include <future>
#include <limits>
#include <map>
#include <memory>
#include <memory_resource>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <unordered_map>
#include <variant>

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#ifdef _WIN32
#undef NOMINMAX
#include <windows.h>
#else
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define small char
#define interface struct
// These are really defined as nothing, which some uses would survive with another meaning.
#define near @
#define far @
#endif
#define slots @
#define signals @
#define emit @
#define foreach @
#define forever @
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

#include <inlay/inlay.hpp>
#include <inlay/inspect.hpp>
#include <inlay/net.hpp>
#include <inlay/sql.hpp>
#include <inlay/tbb.hpp>
#ifdef WITH_MPI
#include <inlay/mpi.hpp>
#endif
