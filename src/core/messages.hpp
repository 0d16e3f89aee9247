// The words of errors. Each names the call, the entity, the type and the likely fix.
#pragma once

#include <inlay/core/detail/selection.hpp>

#include <string>

namespace inlay::detail {

/// `get<Health>`.
std::string call_text(const char* call, const TypeInfo& type);

/// "a loop", "an observer" and so on, or null if the world is idle.
const char* what_is_running(const Storage& storage) noexcept;

// As their namesakes in core/internal/.
std::string describe_entity(const Storage& storage, Entity entity);
std::string why_dead(const Storage& storage, Entity entity);
void require_unlocked(const Storage& storage, const char* call);
void require_idle(const Storage& storage, const char* call);
void require_no_loop(const Storage& storage, const std::string& call);
[[noreturn]] void fail_dead(const Storage& storage, Entity entity, const std::string& call);

[[noreturn]] void fail_layout(const TypeInfo& known, const TypeInfo& given);

/// Such as "AnyOf<Burning, Poisoned>". Empty if the query has none.
std::string any_of_text(const Selection& selection);

}  // namespace inlay::detail
