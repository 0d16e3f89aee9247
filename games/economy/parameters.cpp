#include "economy/parameters.hpp"

#include <array>
#include <charconv>
#include <cstring>

#include "economy/economy.hpp"

namespace economy {
namespace {

struct Description {
  const char* name;
  double low;
  double high;
  const char* meaning;
};

// The ranges keep divisors above zero, and sums of money within 64 bits.
constexpr Description descriptions[] = {
    {"first_wage", 100, 1'000'000, "Every firm's wage at the start, in cents a week"},
    {"first_price", 1, 1'000'000, "Every firm's price at the start, in cents"},
    {"first_employment", 0, 1, "The chance that a household starts with a job"},
    {"first_min_savings", 0, 50, "The least cash that a household starts with, in wages"},
    {"first_max_savings", 0, 50, "The most cash that a household starts with, in wages"},
    {"first_payrolls", 0, 50, "The cash that a firm starts with, in payrolls of the usual size"},

    {"weeks_of_savings", 1, 500, "A household spends its cash divided by this in a week"},
    {"compare_chance", 0, 1, "The weekly chance that a household compares its shop with another"},
    {"leave_chance", 0, 1, "The weekly chance that a household leaves a shop that was short"},
    {"quit_chance", 0, 1, "The weekly chance that a worker quits"},
    {"firms_asked", 0, 100, "How many firms an unemployed household asks for work in a week"},

    {"productivity", 1, 1000, "The goods that a new firm's worker makes in a week, on average"},
    {"productivity_spread", 0, 999, "How far a new firm's productivity may lie from the average"},
    {"rent", 0, 100, "What a firm pays the bank each week, in its own wages"},
    {"payrolls_kept", 0, 50, "The cash that a firm keeps, in payrolls; the rest is profit"},
    {"wage_rise", 0, 0.5, "The largest share by which a wage rises in a week"},
    {"wage_cut", 0, 0.5, "The largest share by which a wage falls in a week"},
    {"weeks_before_wage_cut", 0, 10'000,
     "How many weeks without vacancies pass before a wage falls"},
    {"price_rise", 0, 0.5, "The largest share by which a price rises in a week"},
    {"price_cut", 0, 0.5, "The largest share by which a price falls in a week"},
    {"min_markup", 0, 10, "The least share by which a price exceeds the unit cost"},
    {"max_markup", 0, 10, "The greatest share by which a price exceeds the unit cost"},
    {"low_stock", 0, 50, "The stock below which a firm raises its price, in weeks of demand"},
    {"target_stock", 0, 50, "The stock that a firm aims at, in weeks of demand"},
    {"stock_adjustment", 0, 1,
     "The share of the gap to that stock that it plans to close in a week"},
    {"base_vacancies", 0, 10'000, "The vacancies that a new firm offers, and any firm may"},
    {"hiring_limit", 0, 10, "The further vacancies that a firm may offer, as a share of its staff"},
    {"layoff_share", 0, 1, "The share of its surplus workers that a firm lays off in a week"},
    {"layoff_limit", 0, 1,
     "The share of its staff, plus one worker, that it may lay off in a week"},

    {"agents_per_firm", 2, 10'000, "The usual size of a firm, which sets how many there are"},
    {"startup_capital", 1, 500, "What the bank gives a new firm, in average wages"},
    {"entry_rate", 0, 1, "The firms founded in a week, as a share of the usual number"},
    {"entry_response", 0, 1, "The share of a shortfall of firms that is founded in a week"},
};

template <class Number>
Number read_field(const Parameters& parameters, const inlay::Field& field) {
  Number number;
  std::memcpy(&number, reinterpret_cast<const char*>(&parameters) + field.offset, sizeof number);
  return number;
}

}  // namespace

void describe_parameters(inlay::Schema& schema) {
  const auto type = schema.add<Parameters>().usage(inlay::Usage::resource);
  for (const auto& [name, low, high, meaning] : descriptions) {
    type.range(name, low, high).description(name, meaning);
    if (std::string_view(name).starts_with("first_")) type.read_only(name);
  }
}

double value_of(const Parameters& parameters, const inlay::Field& field) {
  return field.type->form() == inlay::Form::real
             ? read_field<double>(parameters, field)
             : static_cast<double>(read_field<std::int64_t>(parameters, field));
}

std::string shortest_text(double number) {
  std::array<char, 400> text{};  // Enough for any double.
  char* const first = text.data();
  return {first, std::to_chars(first, first + text.size(), number, std::chars_format::fixed).ptr};
}

inlay::Result<void> check_range(const Parameters& parameters, const inlay::Field& field) {
  const double value = value_of(parameters, field);
  const auto [low, high] = field.range.value();
  if (value >= low && value <= high) return {};
  return inlay::Error(field.name + " must be from " + shortest_text(low) + " to " +
                      shortest_text(high) + ", not " + shortest_text(value) + '.');
}

inlay::Result<void> check(const Parameters& parameters) {
  for (const inlay::Field& field : schema().type<Parameters>().fields()) {
    if (auto checked = check_range(parameters, field); !checked) return checked;
  }
  if (parameters.first_min_savings > parameters.first_max_savings) {
    return inlay::Error("first_min_savings must not be above first_max_savings.");
  }
  if (parameters.min_markup > parameters.max_markup) {
    return inlay::Error("min_markup must not be above max_markup.");
  }
  if (parameters.productivity_spread >= parameters.productivity) {
    return inlay::Error("productivity_spread must be below productivity.");
  }
  return {};
}

}  // namespace economy
