#pragma once

#include <functional>
#include <memory>

#include "inspect/api.hpp"

namespace inlay::detail {

/// Serves the page to anyone, and the API to whoever has its token. Destroying it stops it.
class HttpServer {
 public:
  /// `answer(is_post, name, arguments)` is called, on any thread, for each request to "/api/NAME".
  using Handler = std::function<Answer(bool, const std::string&, const Arguments&)>;

  static Result<std::unique_ptr<HttpServer>> start(const std::string& address, std::uint16_t port,
                                                   Handler answer);

  virtual ~HttpServer() = default;

  /// With the token.
  std::string url;
};

/// One of the page's files, by its path. Its status is 404 if there is none.
Answer page_file(std::string_view path);

}  // namespace inlay::detail
