// The page's files, which are compiled in.

#include "embedded/api_js.hpp"
#include "embedded/app_js.hpp"
#include "embedded/changes_js.hpp"
#include "embedded/chart_js.hpp"
#include "embedded/connection_js.hpp"
#include "embedded/dom_js.hpp"
#include "embedded/entity_js.hpp"
#include "embedded/events_js.hpp"
#include "embedded/fields_js.hpp"
#include "embedded/index_html.hpp"
#include "embedded/map_js.hpp"
#include "embedded/pager_js.hpp"
#include "embedded/reports_js.hpp"
#include "embedded/sql_js.hpp"
#include "embedded/state_js.hpp"
#include "embedded/style_css.hpp"
#include "embedded/timebar_js.hpp"
#include "embedded/tree_js.hpp"
#include "inspect/http.hpp"

namespace inlay::detail {

Answer page_file(std::string_view path) {
  constexpr std::pair<std::string_view, std::string_view> files[] = {
      {"/", embedded::index_html},
      {"/style.css", embedded::style_css},
      {"/api.js", embedded::api_js},
      {"/app.js", embedded::app_js},
      {"/changes.js", embedded::changes_js},
      {"/chart.js", embedded::chart_js},
      {"/connection.js", embedded::connection_js},
      {"/dom.js", embedded::dom_js},
      {"/entity.js", embedded::entity_js},
      {"/events.js", embedded::events_js},
      {"/fields.js", embedded::fields_js},
      {"/map.js", embedded::map_js},
      {"/pager.js", embedded::pager_js},
      {"/reports.js", embedded::reports_js},
      {"/sql.js", embedded::sql_js},
      {"/state.js", embedded::state_js},
      {"/timebar.js", embedded::timebar_js},
      {"/tree.js", embedded::tree_js}};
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
