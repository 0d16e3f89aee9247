// The page's files, which are compiled in.

#include "embedded/api_js.hpp"
#include "embedded/app_js.hpp"
#include "embedded/dom_js.hpp"
#include "embedded/entity_js.hpp"
#include "embedded/index_html.hpp"
#include "embedded/map_js.hpp"
#include "embedded/panels_js.hpp"
#include "embedded/style_css.hpp"
#include "embedded/systems_js.hpp"
#include "embedded/tree_js.hpp"
#include "inspect/http.hpp"

namespace inlay::detail {

Answer page_file(std::string_view path) {
  constexpr std::pair<std::string_view, std::string_view> files[] = {
      {"/", embedded::index_html},           {"/style.css", embedded::style_css},
      {"/api.js", embedded::api_js},         {"/app.js", embedded::app_js},
      {"/dom.js", embedded::dom_js},         {"/entity.js", embedded::entity_js},
      {"/map.js", embedded::map_js},         {"/panels.js", embedded::panels_js},
      {"/systems.js", embedded::systems_js}, {"/tree.js", embedded::tree_js}};
  for (const auto& [name, text] : files) {
    if (name != path) continue;
    return {std::string(text), 200,
            name.ends_with(".js")    ? "text/javascript; charset=utf-8"
            : name.ends_with(".css") ? "text/css; charset=utf-8"
                                     : "text/html; charset=utf-8"};
  }
  return error_answer(404, "there is no such file.");
}

}  // namespace inlay::detail
