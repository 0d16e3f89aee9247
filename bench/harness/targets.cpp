#include <algorithm>
#include <optional>
#include <sstream>

#include "harness/report.hpp"

namespace bench {
namespace {

using Figure = std::optional<double>;

/// The lowest figure, at one size, among one build of the named sides.
Figure best_figure(const Result& result, std::size_t entities,
                   const std::vector<std::string>& names, bool avx2) {
  const auto row = std::ranges::find(result.rows, entities, &Row::entities);
  if (row == result.rows.end() || !row->mismatch.empty()) return std::nullopt;
  Figure best;
  for (std::size_t i = 0; i < result.sides.size(); ++i) {
    const Contender& side = result.sides[i];
    const auto names_it = [&](const std::string& name) { return side.answers_to(name); };
    const double figure = row->figures[i].value_or(0);
    if (side.avx2 != avx2 || figure <= 0 || std::ranges::none_of(names, names_it)) continue;
    best = std::min(figure, best.value_or(figure));
  }
  return best;
}

Figure divide(const Figure& above, const Figure& below) {
  return above && below ? Figure(*above / *below) : std::nullopt;
}

/// The ratio that the target bounds, against one build of its peers.
Figure measure(const Target& target, const Result& result, bool avx2) {
  const auto own = [&](std::size_t entities) {
    return best_figure(result, entities, {result.scenario.subject}, false);
  };
  if (target.goal == Goal::grows) {
    return avx2 ? std::nullopt : divide(own(10 * target.entities), own(target.entities));
  }
  const auto share_of_peer = [&](std::size_t entities) {
    return divide(own(entities), best_figure(result, entities, target.peers, avx2));
  };
  const Figure share = share_of_peer(target.entities);
  if (target.goal == Goal::faster) return divide(1, share);
  if (target.goal == Goal::within) return share;
  return divide(share_of_peer(10 * target.entities), share);
}

std::string verdict(const Target& target, const Figure& plain, const Figure& avx2) {
  if (!plain && !avx2) return "not measured";
  const auto meets = [&](double ratio) {
    return target.goal == Goal::faster ? ratio >= target.bound : ratio <= target.bound;
  };
  if (plain && avx2 && meets(*plain) != meets(*avx2)) {
    return meets(*plain) ? "MISSED against AVX2" : "MISSED against -O2";
  }
  return meets(plain ? *plain : *avx2) ? "met" : "MISSED";
}

std::string wording(const Target& target) {
  std::ostringstream text;
  if (target.goal == Goal::faster) text << target.bound << "× faster than ";
  if (target.goal == Goal::within) text << "at most " << target.bound << "× ";
  if (target.goal == Goal::scales) text << "grows at most " << target.bound << "× as much as ";
  if (target.goal == Goal::grows) text << "grows at most " << target.bound << "×";
  for (const std::string& peer : target.peers) {
    text << (&peer == &target.peers.front() ? "" : " and ") << peer;
  }
  return text.str();
}

std::string sizes_text(const Target& target) {
  if (target.entities == 1) return "";
  const std::string size = size_text(target.entities);
  const bool has_two_sizes = target.goal == Goal::scales || target.goal == Goal::grows;
  return has_two_sizes ? size + " to " + size_text(10 * target.entities) : size;
}

std::string ratio_text(const Figure& ratio) { return ratio ? number_text(*ratio) + "×" : ""; }

}  // namespace

void print_targets(std::ostream& out, Format format, const std::vector<Result>& results) {
  std::vector<Cells> lines{{"scenario", "entities", "target", "peer -O2", "peer AVX2", "verdict"}};
  for (const Target& target : catalog().targets) {
    for (const Result& result : results) {
      if (result.scenario.name != target.scenario) continue;
      const Figure plain = measure(target, result, false);
      const Figure avx2 = measure(target, result, true);
      lines.push_back({target.scenario, sizes_text(target), wording(target), ratio_text(plain),
                       ratio_text(avx2), verdict(target, plain, avx2)});
    }
  }
  if (lines.size() == 1) return;
  out << (format == Format::markdown ? "**Targets**\n\n" : "Targets\n");
  print_table(out, format, lines, 3);
}

}  // namespace bench
