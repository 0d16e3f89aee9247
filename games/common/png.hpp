#pragma once

#include <string>

#include "common/canvas.hpp"

namespace demo {

/// Throws `std::runtime_error`, naming the file and the cause, if `path` cannot be written. It
/// leaves the file as it was, so call it before a long run whose result goes there.
void require_writable(const std::string& path);

/// Throws `std::runtime_error`, naming the file and the cause, if it fails.
void save_png(const Canvas& canvas, const std::string& path);

}  // namespace demo
