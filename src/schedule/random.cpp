#include <inlay/core/error.hpp>
#include <inlay/schedule/random.hpp>

#include <cmath>
#include <numbers>

namespace inlay {
namespace {

/// The logarithm of a positive number, from operations that IEEE 754 fixes to the bit. It sums the
/// series of 2 atanh(s), which twelve terms bring below a double's precision.
double portable_log(double value) noexcept {
  int exponent = 0;
  double mantissa = std::frexp(value, &exponent);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --exponent;
  }
  const double s = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
  for (int odd = 23; odd > 0; odd -= 2) sum = sum * s * s + 1.0 / odd;
  return 2 * s * sum + exponent * std::numbers::ln2;
}

/// e to the power of a number that is not positive, by the Taylor series of what is left once the
/// powers of two are taken out.
double portable_exp(double value) noexcept {
  if (value < -746) return 0;
  const double twos = std::floor(value * std::numbers::log2e + 0.5);
  // Log 2 in two parts, of which the first is short, so that its product is exact.
  const double rest = value - twos * 0x1.62e42fefa2000p-1 - twos * 0x1.9ef35793c7673p-41;
  double sum = 1;
  for (int term = 14; term > 0; --term) sum = 1 + sum * (rest / term);
  // In two steps, so that the one that rounds a tiny result is a multiplication.
  const int half = static_cast<int>(twos) / 2;
  return std::ldexp(sum, half) * std::ldexp(1.0, static_cast<int>(twos) - half);
}

/// log(1 + x) - x, without the cancellation that would leave nothing of it for a small x.
double log1p_minus_x(double x) noexcept {
  if (x < -0.25 || x > 0.25) return portable_log(1 + x) - x;
  const double s = x / (2 + x);
  double sum = 0;
  for (int odd = 21; odd > 1; odd -= 2) sum = sum * s * s + 1.0 / odd;
  return 2 * s * s * s * sum - x * s;
}

/// log(k!) - (k log k - k), for a positive whole number k.
double stirling_remainder(double k) noexcept {
  if (k < 19) {
    double factorial = 1;  // Exact, since 18! is below 2^53.
    for (int factor = 2; factor <= k; ++factor) factorial *= factor;
    return portable_log(factorial) - k * portable_log(k) + k;
  }
  double sum = 0;
  for (const double term : {1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12}) {
    sum = sum / (k * k) + term;
  }
  return portable_log(2 * std::numbers::pi * k) / 2 + sum / k;
}

/// The logarithm of the Poisson probability of `k`, when the mean is `k + gap`. In this form no
/// large terms cancel, however large the mean is.
double log_poisson(double k, double gap) noexcept {
  return k == 0 ? -gap : k * log1p_minus_x(gap / k) - stirling_remainder(k);
}

/// The greatest mean, and the most trials. A double holds every count that they can give.
constexpr double largest_count = 1e15;

/// Transformed rejection is valid from this mean up. Below it, inversion takes few steps.
constexpr double least_mean_for_rejection = 10;

/// Draws a count by inversion. `ratio(k)` is the probability of k + 1 over that of k.
template <class Ratio>
double count_by_inversion(Random& random, double chance_of_zero, Ratio ratio) noexcept {
  while (true) {
    double left = random.unit();
    double chance = chance_of_zero;
    for (int k = 0; chance > 0; ++k) {
      if (left < chance) return k;
      left -= chance;
      chance *= ratio(k);
    }
    // Rounding left the sum of the probabilities just below the draw.
  }
}

/// The hat function of Hörmann's transformed rejection with squeeze. A uniform u from -1/2 to 1/2
/// proposes the count floor((2 a / (1/2 - |u|) + b) u + mean + shift).
struct RejectionHat {
  double a;
  double b;
  double mean;
  double shift;
  double height;   ///< Scales the hat to lie above the probabilities.
  double squeeze;  ///< Away from the tails, this share of the hat lies below them.
};

/// Draws a count from 0 to `most`. `log_chance(k)` is on the scale of the hat's height.
template <class LogChance>
double count_by_rejection(Random& random, const RejectionHat& hat, double most,
                          LogChance log_chance) noexcept {
  // The whole part is added last, so that a large mean does not round the fraction.
  const double whole = std::floor(hat.mean);
  const double fraction = hat.mean - whole + hat.shift;
  while (true) {
    const double u = random.unit() - 0.5;
    const double v = 1 - random.unit();
    const double margin = 0.5 - std::abs(u);
    if (margin == 0) continue;
    const double k = whole + std::floor((2 * hat.a / margin + hat.b) * u + fraction);
    if (k < 0 || k > most) continue;
    if (margin >= 0.07 && v <= hat.squeeze) return k;
    const double slope = hat.a / (margin * margin) + hat.b;
    if (portable_log(v * hat.height / slope) <= log_chance(k)) return k;
  }
}

/// Hörmann's algorithm PTRS, for a large mean.
double poisson_count(Random& random, double mean) noexcept {
  if (mean < least_mean_for_rejection) {
    return count_by_inversion(random, portable_exp(-mean), [&](int k) { return mean / (k + 1); });
  }
  const double b = 0.931 + 2.53 * std::sqrt(mean);
  const RejectionHat hat{.a = -0.059 + 0.02483 * b,
                         .b = b,
                         .mean = mean,
                         .shift = 0.43,
                         .height = 1.1239 + 1.1328 / (b - 3.4),
                         .squeeze = 0.9277 - 3.6224 / (b - 2)};
  return count_by_rejection(random, hat, 2 * largest_count,
                            [&](double k) { return log_poisson(k, mean - k); });
}

/// Hörmann's algorithm BTRS, for a large mean. `p` is at most 1/2.
double binomial_count(Random& random, double n, double p) noexcept {
  const double mean = n * p;
  if (mean < least_mean_for_rejection) {
    const double odds = p / (1 - p);
    return count_by_inversion(random, portable_exp(n * (log1p_minus_x(-p) - p)),
                              [&](int k) { return odds * (n - k) / (k + 1); });
  }
  const double deviation = std::sqrt(mean * (1 - p));
  const double b = 1.15 + 2.53 * deviation;
  const RejectionHat hat{.a = -0.0873 + 0.0248 * b + 0.01 * p,
                         .b = b,
                         .mean = mean,
                         .shift = 0.5,
                         .height = (2.83 + 5.1 / b) * deviation,
                         .squeeze = 0.92 - 4.2 / b};
  // Up to a constant, successes and failures are two independent Poisson counts that add up to n.
  const auto log_weight = [&](double k) {
    return log_poisson(k, mean - k) + log_poisson(n - k, k - mean);
  };
  const double mode = std::floor((n + 1) * p);
  return count_by_rejection(random, hat, n,
                            [&](double k) { return log_weight(k) - log_weight(mode); });
}

/// Marsaglia and Tsang's method, for a shape of at least 1.
double standard_gamma(Random& random, double shape) noexcept {
  const double d = shape - 1.0 / 3;
  const double c = 1 / (3 * std::sqrt(d));
  while (true) {
    const double x = random.normal();
    const double t = c * x;
    if (t <= -1) continue;
    const double u = 1 - random.unit();
    // The paper's d (1 - v + log v), for v = (1 + t)^3, written so that no large terms cancel.
    if (u < 1 - 0.0331 * (x * x) * (x * x) ||
        portable_log(u) < x * x / 2 + d * (3 * log1p_minus_x(t) - t * t * (3 + t))) {
      return d * ((1 + t) * (1 + t) * (1 + t));
    }
  }
}

}  // namespace

void detail::fail_random(const char* call, const char* rule) {
  fail(std::string("Random::") + call + ": " + rule + ".");
}

double Random::normal(double mean, double deviation) noexcept {
  // Marsaglia's polar method, which needs no sine.
  while (true) {
    const double x = between(-1.0, 1.0);
    const double y = between(-1.0, 1.0);
    const double square = x * x + y * y;
    if (square > 0 && square < 1) {
      return mean + deviation * x * std::sqrt(-2 * portable_log(square) / square);
    }
  }
}

double Random::exponential(double mean) noexcept { return 0 - mean * portable_log(1 - unit()); }

std::int64_t Random::poisson(double mean) {
  if (!(mean >= 0 && mean <= largest_count)) {
    detail::fail_random("poisson", "the mean must be from 0 to 1e15");
  }
  return static_cast<std::int64_t>(poisson_count(*this, mean));
}

std::int64_t Random::successes(double trials, double probability) {
  if (trials < 0 || trials > largest_count) {
    detail::fail_random("binomial", "the number of trials must be from 0 to 1e15");
  }
  if (!(probability >= 0 && probability <= 1)) {
    detail::fail_random("binomial", "the probability must be from 0 to 1");
  }
  return static_cast<std::int64_t>(probability <= 0.5
                                       ? binomial_count(*this, trials, probability)
                                       : trials - binomial_count(*this, trials, 1 - probability));
}

double Random::gamma(double shape, double scale) {
  if (!(shape > 0 && std::isfinite(shape))) {
    detail::fail_random("gamma", "the shape must be positive and finite");
  }
  if (!(scale > 0 && std::isfinite(scale))) {
    detail::fail_random("gamma", "the scale must be positive and finite");
  }
  if (shape >= 1) return standard_gamma(*this, shape) * scale;
  // A draw for shape + 1, times a uniform number to the power of 1 / shape.
  const double larger = standard_gamma(*this, shape + 1);
  return larger * portable_exp(-exponential() / shape) * scale;
}

}  // namespace inlay
