#include "schedule/order.hpp"
#include "support/text.hpp"

namespace inlay::detail {
namespace {

std::string dot_string(std::string_view text) {
  std::string out = "\"";
  for (const char letter : valid_utf8(text)) {
    if (letter == '\n') {
      out += "\\n";
    } else if (letter == '&') {
      out += "&amp;";
    } else {
      if (letter == '"' || letter == '\\') out += '\\';
      out += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return out + '"';
}

/// A set's conditions may stand in several stages.
std::string node_of(const SystemRecord& system, std::size_t stage) {
  return "s" + std::to_string(system.id) + (system.is_set ? '_' + std::to_string(stage) : "");
}

std::string label_of(const SystemRecord& system) {
  std::string label = system.is_set ? "set " + system.name : system.name;
  for (const SystemRecord* set : system.sets) label += "\nin set " + set->name;
  if (system.once) label += "\nonce";
  if (system.every > 1) label += "\nevery " + std::to_string(system.every) + " ticks";
  if (system.on_events) label += "\non events";
  if (!system.conditions.empty()) label += "\nconditional";
  if (is_paused(system)) label += "\npaused";
  return dot_string(label);
}

void draw_edges(const Systems& systems, std::size_t stage, std::string& out) {
  const std::vector<std::vector<Wait>> waits = direct_waits(systems);
  for (std::size_t later = 0; later < systems.size(); ++later) {
    for (const Wait& wait : waits[later]) {
      std::string label;
      for (const std::string& reason : wait.reasons)
        label.append(label.empty() ? "" : "\n").append(reason);
      out += "    " + node_of(*wait.earlier, stage) + " -> " + node_of(*systems[later], stage) +
             " [label=" + dot_string(label) + "];\n";
    }
  }
}

}  // namespace

std::string draw_graph(std::string_view name, const std::vector<Stage>& stages) {
  std::string out = "digraph " + dot_string(name) + " {\n  compound=true;\n  labeljust=l;\n" +
                    "  node [shape=box, style=rounded];\n  edge [fontsize=10];\n";
  std::size_t previous = stages.size();
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Systems& systems = stages[i].systems;
    if (systems.empty()) continue;
    out += "  subgraph cluster_" + std::to_string(i) +
           " {\n    label=" + dot_string(stages[i].name) + ";\n";
    for (const SystemRecord* system : systems) {
      out += "    " + node_of(*system, i) + " [label=" + label_of(*system) + "];\n";
    }
    draw_edges(systems, i, out);
    out += "  }\n";
    if (stages[i].transition) continue;
    if (previous != stages.size()) {
      out += "  " + node_of(*stages[previous].batches.back().waves.back().front(), previous) +
             " -> " + node_of(*systems.front(), i) + " [ltail=cluster_" + std::to_string(previous) +
             ", lhead=cluster_" + std::to_string(i) +
             ", minlen=2, style=dashed, label=\"commands apply\"];\n";
    }
    previous = i;
  }
  return out + "}\n";
}

}  // namespace inlay::detail
