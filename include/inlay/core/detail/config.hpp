// What differs between compilers.
#pragma once

// A missing file is the one error that stops every compiler at once, before it prints pages more.
#if defined(__clang__) ? __clang_major__ < 16 : defined(__GNUC__) ? __GNUC__ < 11 : _MSC_VER < 1938
#include <Inlay needs g++ 11, clang 16, Xcode 16, Visual Studio 17.8 or a later one>
#elif (defined(_MSVC_LANG) ? _MSVC_LANG : __cplusplus) < 202002
#include <Inlay needs C++20, so pass -std=c++20 to the compiler>
#endif

// clang-cl has these too, though it does not define __GNUC__.
#if defined(__GNUC__) || defined(__clang__)
#define INLAY_GNU_EXTENSIONS 1
#else
#define INLAY_GNU_EXTENSIONS 0
#endif

#if INLAY_GNU_EXTENSIONS
#define INLAY_INLINE [[gnu::always_inline]] inline
#define INLAY_NOINLINE [[gnu::noinline]]
#define INLAY_PURE [[gnu::pure]]
#define INLAY_LIKELY(condition) __builtin_expect(static_cast<bool>(condition), 1)
#define INLAY_ASSUME(condition) ((condition) ? void() : __builtin_unreachable())
#define INLAY_PREFETCH(place_to_read) __builtin_prefetch(place_to_read)
#define INLAY_SIGNATURE __PRETTY_FUNCTION__
#else
#define INLAY_INLINE __forceinline
#define INLAY_NOINLINE __declspec(noinline)
#define INLAY_PURE
#define INLAY_LIKELY(condition) (condition)
#define INLAY_ASSUME(condition) __assume(condition)
#define INLAY_PREFETCH(place_to_read) static_cast<void>(place_to_read)
#define INLAY_SIGNATURE __FUNCSIG__
#endif

// Whether the name of a type that was declared in a function tells so.
#if defined(__GNUC__) && !defined(__clang__)
#define INLAY_NAMES_SHOW_FUNCTIONS 1
#else
#define INLAY_NAMES_SHOW_FUNCTIONS 0
#endif

// Microsoft's ABI ignores the standard attribute, and clang-cl warns of it.
#if defined(_MSC_VER)
#define INLAY_NO_UNIQUE_ADDRESS
#else
#define INLAY_NO_UNIQUE_ADDRESS [[no_unique_address]]
#endif

// One copy in each executable or shared library, never merged by the dynamic linker.
#if defined(__GNUC__) && !defined(_WIN32)
#define INLAY_PER_BINARY [[gnu::visibility("hidden")]]
#else
#define INLAY_PER_BINARY
#endif

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define INLAY_EXCEPTIONS 1
#else
#define INLAY_EXCEPTIONS 0
#endif

// Whether one function can be compiled for AVX2 and the rest without. MSVC has no way to. On
// Windows, g++ spills AVX registers to a stack that it has not aligned for them.
#if (defined(__x86_64__) || defined(__i386__)) && \
    (defined(__clang__) || (defined(__GNUC__) && !defined(_WIN32)))
#define INLAY_X86 1
#else
#define INLAY_X86 0
#endif

// At -O2, g++ vectorises no loop that needs a run-time test for overlapping arrays. A short
// loop that straddles two cache lines takes up to twice as long.
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__)
#define INLAY_VECTORISE [[gnu::optimize("vect-cost-model=dynamic", "align-loops=64")]]
#else
#define INLAY_VECTORISE
#endif

// FMA is left out: fusing would make this path's results differ from its portable twin's.
#if INLAY_X86 && defined(__OPTIMIZE__) && !defined(__AVX2__)
#define INLAY_AVX2_TWIN 1
#define INLAY_AVX2 [[gnu::target("avx2,bmi,bmi2,popcnt")]]
#else
#define INLAY_AVX2_TWIN 0
#endif
