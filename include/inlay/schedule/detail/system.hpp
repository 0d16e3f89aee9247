// Turns a function into a system, by reading its parameters.
#pragma once

#include <inlay/core/detail/function.hpp>
#include <inlay/schedule/detail/context.hpp>

#include <tuple>
#include <utility>

namespace inlay::detail {

template <class... Terms>
struct Parameter<Query<Terms...>> {
  using Set = TermsOf<Terms...>;
  static constexpr bool only_reads = !Set::writes && !Set::has_marks;

  void declare(Requirements& requirements) const {
    if constexpr (Set::check()) requirements.add_query(TermTable<typename Set::All>::terms);
  }

  Query<Terms...> fetch(const SystemContext& context) const noexcept {
    return Internals::query<Query<Terms...>>(*context.storage, &context);
  }
};

template <>
struct Parameter<Commands&> {
  static constexpr bool only_reads = false;
  static void declare(Requirements& requirements) noexcept { requirements.commands = true; }
  static Commands& fetch(const SystemContext& context) noexcept { return *context.commands; }
};

template <>
struct Parameter<const World&> {
  static constexpr bool only_reads = true;
  static void declare(Requirements& requirements) noexcept { requirements.reads_world = true; }
  static const World& fetch(const SystemContext& context) noexcept {
    return *context.storage->owner;
  }
};

template <>
struct Parameter<World&> {
  static constexpr bool only_reads = false;
  static void declare(Requirements& requirements) noexcept { requirements.writes_world = true; }
  static World& fetch(const SystemContext& context) noexcept { return *context.storage->owner; }
};

template <class P>
concept IsParameter = requires { sizeof(Parameter<P>); };

/// World and Commands go by reference. The rest are handles, which may be taken either way.
template <class P>
using ParameterKey = std::conditional_t<IsParameter<P>, P, std::remove_cvref_t<P>>;

/// Fetches the arguments of a system or a condition, and calls it. It returns a condition's result,
/// and always true for a system.
using Body = Function<bool(SystemContext&)>;

template <bool IsCondition, class F, class... P>
Body body_with(F callable, Requirements& requirements, List<P...>) {
  constexpr bool known = (IsParameter<ParameterKey<P>> && ...);
  static_assert(
      known,
      "inlay: a system's parameters are Query<...>, Res<T>, Local<T>, Commands&, EventReader<T>, "
      "EventWriter<T>, Index<...>, Neighbours<...>, Grid<...>, Relations, const World& or World&. "
      "Components go in a Query.");
  if constexpr (known) {
    constexpr bool fits = !IsCondition || ((Parameter<ParameterKey<P>>::only_reads && ...) &&
                                           std::is_invocable_r_v<bool, F&, P...>);
    static_assert(fits,
                  "inlay: a run_if condition returns bool and only reads: it takes Res<const T>, "
                  "Local<T>, const World&, or a Query of const terms without Added or Changed.");
    std::tuple<Parameter<ParameterKey<P>>...> parameters;
    std::apply([&](auto&... each) { (each.declare(requirements), ...); }, parameters);
    return Body([call = std::move(callable), parameters](SystemContext& context) mutable {
      // Braces fetch from left to right on every compiler.
      const auto fetch = [&](auto&... each) {
        return std::tuple<decltype(each.fetch(context))...>{each.fetch(context)...};
      };
      const auto invoke = [&](auto&... arguments) {
        if constexpr (IsCondition && fits) {
          return static_cast<bool>(call(static_cast<P&&>(arguments)...));
        } else {
          static_cast<void>(call(static_cast<P&&>(arguments)...));
          return true;
        }
      };
      auto arguments = std::apply(fetch, parameters);
      return std::apply(invoke, arguments);
    });
  }
  return {};
}

/// Adds what the callable's parameters declare to `requirements`, and wraps the callable as a Body.
template <bool IsCondition, class F>
Body body_of(F callable, Requirements& requirements) {
  static_assert(HasParameters<F>,
                "inlay: a system declares what it touches by its parameter types, so it is a "
                "function, or an object with one operator(), and none of them is auto.");
  if constexpr (HasParameters<F>) {
    return body_with<IsCondition>(std::move(callable), requirements, ParametersOf<F>{});
  }
  return {};
}

}  // namespace inlay::detail
