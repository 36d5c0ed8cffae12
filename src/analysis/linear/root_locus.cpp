// With L = C (s - A)^-1 B + D, the roots of 1 + k L are the eigenvalues of A - B C k / (1 + k D).
#include <algorithm>
#include <cmath>

#include "analysis/analyses.hpp"
#include "analysis/linear/margins.hpp"
#include "linalg/spectrum.hpp"

namespace galvo::analysis {
namespace {

using Roots = std::vector<std::complex<double>>;

/// The gains go from this many decades below the loop's own to as many above.
constexpr int locus_decades = 5;
constexpr int gains_a_decade = 8;
/// A step of the gain is halved until no root moves by more than this share of its size...
constexpr double smooth_move = 0.02;
/// ...but only so often, since a root moves infinitely fast where two branches meet.
constexpr int most_halvings = 8;

class LocusTracer {
 public:
  LocusTracer(const StateSpace& loop, RootLocus& result) : loop_(loop), result_(result) {
    result.branches.resize(loop.a.size());
    add(0, roots_at(0));
    for (const auto root : roots_at(1)) least_size_ = std::min(least_size_, std::abs(root));
  }

  void go_to(double gain, int halvings = 0) {
    const Roots roots = matched(roots_at(gain));
    bool smooth = true;
    for (std::size_t k = 0; k < roots.size(); ++k) {
      const auto last = result_.branches[k].back();
      smooth = smooth &&
               std::abs(roots[k] - last) <= smooth_move * std::max(std::abs(last), least_size_);
    }
    if (smooth || halvings == most_halvings) return add(gain, roots);
    go_to((result_.gains.back() + gain) / 2, halvings + 1);
    go_to(gain, halvings + 1);
  }

 private:
  /// None where 1 + k D is zero, and a root passes through infinity.
  [[nodiscard]] Roots roots_at(double gain) const {
    const double share = gain / (1 + gain * loop_.d[0][0]);
    if (!std::isfinite(share) || loop_.a.empty()) return {};
    std::vector<double> entries;
    for (std::size_t row = 0; row < loop_.a.size(); ++row) {
      for (std::size_t k = 0; k < loop_.a.size(); ++k)
        entries.push_back(loop_.a[row][k] - share * loop_.b[row][0] * loop_.c[0][k]);
    }
    return eigenvalues(entries);
  }

  /// Each branch in turn takes the nearest root that is left.
  [[nodiscard]] Roots matched(Roots roots) const {
    for (auto next = roots.begin(); next != roots.end(); ++next) {
      const auto last = result_.branches[static_cast<std::size_t>(next - roots.begin())].back();
      std::iter_swap(next, std::ranges::min_element(next, roots.end(), {}, [&](auto root) {
                       return std::abs(root - last);
                     }));
    }
    return roots;
  }

  void add(double gain, const Roots& roots) {
    if (roots.size() != result_.branches.size()) {
      if (gain == 0)
        throw SolverError("the poles of the loop's gain were not found",
                          "leave out the smallest parasitic parts");
      return;
    }
    result_.gains.push_back(gain);
    for (std::size_t k = 0; k < roots.size(); ++k) result_.branches[k].push_back(roots[k]);
  }

  const StateSpace& loop_;
  RootLocus& result_;
  double least_size_ = HUGE_VAL;  // of a root at the loop's own gain
};

}  // namespace

RootLocus root_locus(const Network& network, const LoopOptions& options) {
  require_one_loop(network);
  const StateSpace loop = state_space(network, {options.input, options.progress});
  RootLocus result{
      .zeros = modes(network, {options.input, options.progress}, false).zeros.front().zeros,
      .sure = loop.sure,
      .diagnostics = loop.diagnostics};
  LocusTracer tracer(loop, result);
  for (int k = -locus_decades * gains_a_decade; k <= locus_decades * gains_a_decade; ++k) {
    if (options.progress && !options.progress({})) throw Cancelled();
    tracer.go_to(std::pow(10.0, static_cast<double>(k) / gains_a_decade));
  }
  return result;
}

}  // namespace galvo::analysis
