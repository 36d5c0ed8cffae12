#include "solver/linear/delay_roots.hpp"

#include <algorithm>
#include <numbers>
#include <optional>
#include <set>

namespace galvo {
namespace {

using Complex = std::complex<double>;

constexpr int most_iterations = 40;

/// A step of Newton's method below this share of s has found a root.
constexpr double found_share = 1e-10;

/// The starts along the axis are this many quarter turns of a delay's phase, after as many octaves
/// below the first.
constexpr int starts_a_delay = 12;

/// A filter that is not rational gives no guesses, so there is a start at each power of 4 in rad/s,
/// from about 1e-6 to 1e12.
constexpr int lowest_start_power = -10;
constexpr int highest_start_power = 20;

std::optional<Complex> polish_root(SmallSignal& model, Complex s) {
  Dither dither;
  std::vector<Complex> x(model.size());
  for (std::size_t k = 1; k < x.size(); ++k) x[k] = dither();
  const double size = std::abs(s);
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    if (!model.factor(s)) return iteration > 1 ? std::optional(s) : std::nullopt;
    std::vector<Complex> next = model.slope_times(s, x);
    model.substitute(next);
    const auto largest =
        std::ranges::max_element(next, {}, [](Complex each) { return std::norm(each); });
    const Complex step = x[static_cast<std::size_t>(largest - next.begin())] / *largest;
    const Complex scale = 1.0 / *largest;
    for (std::size_t k = 0; k < x.size(); ++k) x[k] = next[k] * scale;
    if (!std::isfinite(std::abs(step))) return std::nullopt;
    if (iteration < 2) continue;  // until x is near the mode, the step says nothing
    s -= step;
    if (std::abs(s) < found_share * size) return std::nullopt;  // it is a drift
    if (std::abs(step) <= found_share * std::abs(s)) return s;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Complex> find_delay_roots(SmallSignal& model, const Dae& dae,
                                      std::span<const Complex> guesses) {
  std::vector<Complex> starts;
  for (const Complex guess : guesses) {
    if (guess.imag() >= 0) starts.push_back(guess * Complex(1, 1e-3));
  }
  std::set<double> times;
  for (const Delay& delay : dae.delays) times.insert(delay.time);
  for (const double time : times) {
    const double quarter_turn = std::numbers::pi / 2 / time;
    for (int k = 1; k <= starts_a_delay; ++k) {
      starts.push_back(Complex(0.1, k) * quarter_turn);
      starts.push_back(Complex(0.1, 1) * std::ldexp(quarter_turn, -k));
    }
  }
  if (dae.transfers.size() > dae.delays.size()) {
    for (int power = lowest_start_power; power <= highest_start_power; ++power)
      starts.push_back(Complex(0.3, 1) * std::ldexp(1, 2 * power));
  }
  std::vector<Complex> roots;
  for (const Complex start : starts) {
    if (const auto root = polish_root(model, start)) roots.push_back(*root);
  }
  return roots;
}

}  // namespace galvo
