#include "analysis/tangent/term_slopes.hpp"

#include <limits>
#include <optional>
#include <utility>

#include "base/dual.hpp"
#include "galvo/diagnostic.hpp"

namespace galvo {
namespace {

constexpr double rung_ratio = 64;
/// This leaves nine digits of the derivative of a number that is as sensitive as a power is.
constexpr double usual_step = 0x1p-22;
/// A value of zero has no size, so its steps start below any scale that it may matter on.
constexpr double step_from_zero = 0x1p-70;
/// A number that a step of this much does not move owes less than its rounding to the value.
constexpr double revealing_step = 0x1p-4;
constexpr double longest_rung = 0x1p20;
/// In SI. A form that changes at a shorter step, and no term before it, had lost the value in
/// rounding, as (1 + a) x may.
constexpr double lost_in_one = 1e-9;

/// As shares of a derivative: the error at which no longer step is tried; the most that is more
/// than a guess; the most that is accepted where rounding is not to blame; and the least corner.
constexpr double settled_error = 1e-6;
constexpr double guessed_error = 0.1;
constexpr double accepted_error = 1e-3;
constexpr double least_corner = 1e-4;

constexpr double rounding_share = std::numeric_limits<double>::epsilon();
/// A number may be what is left of others that cancel, and have their rounding. They are taken to
/// be up to this many times as large as it is, or up to the second size in SI.
constexpr double cancelled_multiple = 0x1p20;
constexpr double cancelled_size = 64;

struct Rung {
  TermSample below;
  TermSample above;
  bool is_central = true;  ///< If not, one side is out of reach, and has a nearer sample.

  [[nodiscard]] double span() const { return above.change - below.change; }
};

/// What the rungs so far say of one number.
class TermEstimate {
 public:
  TermEstimate(const std::vector<Rung>& rungs, std::size_t term) : rungs_(rungs), term_(term) {
    const bool is_final = choose_rung();
    if (error_ < guessed_error) slope = slope_at(best_);
    if (departs_ && error_ > accepted_error && std::abs(slope_at(last_)) > noise_at(last_))
      throw NoDerivative{};
    needs_longer = !check_corner() || (moves && !is_final);
  }

  /// Whether the shortest step gives all the digits that are wanted, if the number is smooth.
  [[nodiscard]] static bool is_clear(const Rung& rung, std::size_t term) {
    const auto rise = static_cast<double>(rung.above.terms[term] - rung.below.terms[term]);
    const auto size = static_cast<double>(rung.above.terms[term]);
    return rise == 0 || rounding_share * std::abs(size) < settled_error * std::abs(rise);
  }

  double slope = 0;
  bool moves = false;
  bool needs_longer = false;

 private:
  [[nodiscard]] double chord(const TermSample& from, const TermSample& to) const {
    return static_cast<double>(to.terms[term_] - from.terms[term_]) / (to.change - from.change);
  }
  [[nodiscard]] double slope_at(std::size_t k) const {
    return chord(rungs_[k].below, rungs_[k].above);
  }
  [[nodiscard]] double gap_at(std::size_t k) const {
    return std::abs(slope_at(k) - slope_at(k - 1));
  }
  [[nodiscard]] double rounding_at(std::size_t k) const {
    const Rung& rung = rungs_[k];
    const DoubleDouble size = std::max(abs(rung.below.terms[term_]), abs(rung.above.terms[term_]));
    return rounding_share * static_cast<double>(size) / rung.span();
  }
  /// The most that rounding could do to a slope.
  [[nodiscard]] double noise_at(std::size_t k) const {
    return cancelled_multiple * rounding_at(k) + rounding_share * cancelled_size / rungs_[k].span();
  }
  /// The slope above less the slope below, between this rung and the one before; 0 if not known.
  [[nodiscard]] double bend_at(std::size_t k) const {
    if (!rungs_[k].is_central) return 0;
    return chord(rungs_[k - 1].above, rungs_[k].above) -
           chord(rungs_[k].below, rungs_[k - 1].below);
  }

  /// The error of rounding falls from rung to rung by their ratio, and that of curvature rises by
  /// at least as much. True if no longer step could do better.
  bool choose_rung() {
    for (std::size_t k = 0; k + 1 < rungs_.size(); ++k) {
      last_ = k;
      const double gap = k == 0 ? gap_at(1) : std::max(gap_at(k), gap_at(k + 1)) / rung_ratio;
      const double error = std::max(rounding_at(k), gap) / std::abs(slope_at(k));
      const bool worsens = error_ < guessed_error && error > error_;
      if (error < error_) {
        best_ = k;
        error_ = error;
      }
      departs_ = !(gap_at(k + 1) <= noise_at(k));
      moves = moves || slope_at(k) != 0 || (slope_at(k + 1) != 0 && !departs_);
      if (error_ <= settled_error || worsens || departs_) return true;
    }
    return false;
  }

  /// From rung to rung, the bend of a curve grows, that of rounding falls, and that of a corner
  /// stays. False if it takes one more rung to tell. @throws NoDerivative at a corner.
  [[nodiscard]] bool check_corner() const {
    const std::size_t last = std::max<std::size_t>(slope != 0 ? best_ : last_, 1);
    for (std::size_t k = slope != 0 ? last : 1; k <= last; ++k) {
      const double bend = bend_at(k);
      const double least =
          slope != 0 ? least_corner * std::abs(slope) + 8 * rounding_at(k) : noise_at(k);
      if (!(std::abs(bend) > least)) continue;
      if (k + 1 == rungs_.size()) return false;
      const double corner = std::abs(rung_ratio * bend - bend_at(k + 1)) / (rung_ratio - 1);
      if (corner > std::max(least, std::abs(bend) / 2) && std::abs(bend_at(k + 1)) > corner / 2)
        throw NoDerivative{};
      break;
    }
    return true;
  }

  const std::vector<Rung>& rungs_;
  std::size_t term_;
  std::size_t best_ = 0;
  double error_ = HUGE_VAL;  // of that, as a share of its slope
  std::size_t last_ = 0;     // that was looked at
  bool departs_ = false;     // whether the next differs from that by more than rounding could
};

class StepLadder {
 public:
  StepLadder(const TermReader& read, ValueScale scale) : read_(read), scale_(scale) {}

  TermSlopes climb() {
    double step = scale_.size == 0 ? step_from_zero : usual_step;
    while (step <= usual_step) start_or_add(std::exchange(step, step * rung_ratio));
    if (rungs_.empty()) throw NoDerivative{};
    if (!takes_first_rung()) {
      if (!add_rung(step) && rungs_.size() < 2) throw NoDerivative{};
      while (step * rung_ratio <= estimate()) {
        step *= rung_ratio;
        if (add_rung(step)) continue;
        if (!moves_ && scale_.size > 0 && step * scale_.size < lost_in_one) throw NoDerivative{};
        break;
      }
    }
    const auto& [below, above, is_central] = rungs_.front();
    TermSlopes result{{}, std::move(slopes_), below.source, above.source};
    for (std::size_t k = 0; k < below.terms.size(); ++k)
      result.values.push_back(static_cast<double>(below.terms[k] + above.terms[k]) / 2);
    return result;
  }

 private:
  /// Empty if it is out of range.
  [[nodiscard]] std::optional<TermSample> sample(double change) const {
    try {
      return read_(change);
    } catch (const InputError&) {
      return std::nullopt;
    } catch (const SolverError&) {
      return std::nullopt;
    }
  }

  [[nodiscard]] static bool are_comparable(const TermSample& a, const TermSample& b) {
    return a.terms.size() == b.terms.size() && a.form == b.form;
  }

  /// A step that is lost in rounding, as in (1 + a) x, gives the form that no step at all does. So
  /// among the shortest steps, the ladder starts again where the form changes.
  void start_or_add(double step) {
    std::optional<TermSample> below;
    std::optional<TermSample> above;
    bool is_central = false;
    try {
      below = sample(-step);
      above = sample(step);
      is_central = below && above;
      if (!below && !above) return;
      if (!below) below = sample(step / 2);
      if (!above) above = sample(-step / 2);
    } catch (const NoDerivative&) {
      below.reset();
    }
    if (!below || !above || !are_comparable(*below, *above) || !(below->change < above->change))
      return rungs_.clear();
    if (!rungs_.empty() && !are_comparable(*below, rungs_.front().below)) rungs_.clear();
    if (!rungs_.empty()) below->source = above->source = nullptr;
    rungs_.push_back({std::move(*below), std::move(*above), is_central});
  }

  /// False if neither side reaches that far in the same form.
  bool add_rung(double step) {
    Rung rung = rungs_.back();
    const auto extend = [&](TermSample& side, double change) {
      try {
        auto further = sample(change);
        if (!further || !are_comparable(*further, side)) return false;
        side = {further->change, std::move(further->terms), std::move(further->form)};
        return true;
      } catch (const NoDerivative&) {
        return false;
      }
    };
    const bool below = extend(rung.below, -step);
    const bool above = extend(rung.above, step);
    rung.is_central = below && above;
    if (below || above) rungs_.push_back(std::move(rung));
    return below || above;
  }

  /// A part's own value has no corners, so one step serves if it shows clearly.
  bool takes_first_rung() {
    if (!scale_.is_plain || scale_.size == 0) return false;
    const Rung& rung = rungs_.front();
    slopes_.clear();
    for (std::size_t k = 0; k < rung.below.terms.size(); ++k) {
      if (!TermEstimate::is_clear(rung, k)) return false;
      slopes_.push_back(static_cast<double>(rung.above.terms[k] - rung.below.terms[k]) /
                        rung.span());
    }
    return rung.below.terms != rung.above.terms;
  }

  /// Sets the slopes, and gives the longest step that is worth trying.
  double estimate() {
    bool needs_longer = false;
    moves_ = false;
    slopes_.clear();
    for (std::size_t k = 0; k < rungs_.front().below.terms.size(); ++k) {
      const TermEstimate term(rungs_, k);
      slopes_.push_back(term.slope);
      moves_ = moves_ || term.moves;
      needs_longer = needs_longer || term.needs_longer;
    }
    // A tiny value may be added to one of ordinary size.
    const double ordinary = scale_.size == 0 ? 1 : std::max(1.0, 1 / scale_.size);
    return needs_longer ? longest_rung * ordinary : revealing_step * (moves_ ? 1 : ordinary);
  }

  const TermReader& read_;
  ValueScale scale_;
  std::vector<Rung> rungs_;
  std::vector<double> slopes_;
  bool moves_ = false;  // whether any term does
};

}  // namespace

TermSlopes differentiate_terms(const TermReader& read, ValueScale scale) {
  return StepLadder(read, scale).climb();
}

}  // namespace galvo
