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

std::string node_of(const SystemRecord& system) { return "s" + std::to_string(system.id); }

std::string label_of(const SystemRecord& system) {
  std::string label = system.name;
  if (system.every > 1) label += "\nevery " + std::to_string(system.every) + " ticks";
  if (system.on_events) label += "\non events";
  if (!system.conditions.empty()) label += "\nconditional";
  if (system.paused) label += "\npaused";
  return dot_string(label);
}

void draw_edges(const Systems& systems, std::string& out) {
  const std::vector<std::vector<Wait>> waits = direct_waits(systems);
  for (std::size_t later = 0; later < systems.size(); ++later) {
    for (const Wait& wait : waits[later]) {
      std::string label;
      for (const std::string& reason : wait.reasons)
        label.append(label.empty() ? "" : "\n").append(reason);
      out += "    " + node_of(*wait.earlier) + " -> " + node_of(*systems[later]) +
             " [label=" + dot_string(label) + "];\n";
    }
  }
}

}  // namespace

std::string draw_graph(std::string_view name, const SystemRegistry& registry,
                       const std::vector<Stage>& stages) {
  std::string out = "digraph " + dot_string(name) + " {\n  compound=true;\n  labeljust=l;\n" +
                    "  node [shape=box, style=rounded];\n  edge [fontsize=10];\n";
  std::size_t previous = stages.size();
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Systems& systems = stages[i].systems;
    if (systems.empty()) continue;
    out += "  subgraph cluster_" + std::to_string(i) +
           " {\n    label=" + dot_string(registry.stages[i]) + ";\n";
    for (const SystemRecord* system : systems) {
      out += "    " + node_of(*system) + " [label=" + label_of(*system) + "];\n";
    }
    draw_edges(systems, out);
    out += "  }\n";
    if (previous != stages.size()) {
      out += "  " + node_of(*stages[previous].batches.back().waves.back().front()) + " -> " +
             node_of(*systems.front()) + " [ltail=cluster_" + std::to_string(previous) +
             ", lhead=cluster_" + std::to_string(i) +
             ", minlen=2, style=dashed, label=\"commands apply\"];\n";
    }
    previous = i;
  }
  return out + "}\n";
}

}  // namespace inlay::detail
