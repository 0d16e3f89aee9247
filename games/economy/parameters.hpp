#pragma once

#include <cstdint>
#include <inlay/reflect.hpp>
#include <string>

namespace economy {

/// The numbers that a modeller varies. They are a resource, so a save holds them, and they can
/// change between ticks. parameters.cpp gives each its meaning and its range. Each is a double or
/// a std::int64_t.
struct Parameters {
  // Only a new economy reads these.
  std::int64_t first_wage = 100'000;
  std::int64_t first_price = 1'100;
  double first_employment = 0.92;
  double first_min_savings = 2;
  double first_max_savings = 4;
  double first_payrolls = 2;

  // Households
  double weeks_of_savings = 3;
  double compare_chance = 0.06;
  double leave_chance = 0.1;
  double quit_chance = 0.012;
  std::int64_t firms_asked = 2;

  // Firms
  std::int64_t productivity = 100;
  std::int64_t productivity_spread = 6;
  double rent = 3;
  double payrolls_kept = 2;
  double wage_rise = 0.008;
  double wage_cut = 0.008;
  std::int64_t weeks_before_wage_cut = 4;
  double price_rise = 0.015;
  double price_cut = 0.01;
  double min_markup = 0.03;
  double max_markup = 0.25;
  double low_stock = 0.25;
  double target_stock = 0.5;
  double stock_adjustment = 0.25;
  std::int64_t base_vacancies = 5;
  double hiring_limit = 0.125;
  double layoff_share = 0.25;
  double layoff_limit = 0.0625;

  // The bank
  std::int64_t agents_per_firm = 100;
  double startup_capital = 60;
  double entry_rate = 0.002;
  double entry_response = 0.05;
};

/// Adds Parameters, with a range and a description for each field. Those that only a new economy
/// reads are `read_only`.
void describe_parameters(inlay::Schema& schema);

/// The value of one field of Parameters.
[[nodiscard]] double value_of(const Parameters& parameters, const inlay::Field& field);

/// The shortest text that reads back as this number.
[[nodiscard]] std::string shortest_text(double number);

/// Fails, naming the field, if it is outside its range.
inlay::Result<void> check_range(const Parameters& parameters, const inlay::Field& field);

/// Fails, naming the fields, if one is outside its range or two contradict each other.
inlay::Result<void> check(const Parameters& parameters);

}  // namespace economy
