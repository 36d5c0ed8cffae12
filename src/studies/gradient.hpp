#pragma once

#include "analysis/tangent/neighbours.hpp"
#include "studies/outcome.hpp"

namespace galvo {

/// One member of a family, and the values that derivatives are taken by there.
class Member {
 public:
  /// `varied` are as `--set` would take them. @throws InputError if the member cannot be bound.
  Member(const Family& of, std::span<const Assignment> set, Dials dials,
         std::vector<std::string> varied);
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;
  ~Member() = default;

  /// Value k, in SI.
  [[nodiscard]] double value(std::size_t k) const { return at_[k]; }
  /// The change in value k that the slopes of `neighbours` are for: its own size, or 1 at zero.
  [[nodiscard]] double unit(std::size_t k) const { return at_[k] == 0 ? 1 : std::abs(at_[k]); }
  /// Whether value k may be either side of zero, as an offset may.
  [[nodiscard]] bool is_signed(std::size_t k) const { return !dials_.at(names[k]).positive; }
  /// The dials that move value k by `change`.
  [[nodiscard]] Dials moved(std::size_t k, double change) const;

  const Family& family;
  const std::vector<Assignment> values;
  const std::vector<std::string> names;
  Neighbours neighbours;

 private:
  [[nodiscard]] Neighbour neighbour(std::size_t k, double change) const;

  Dials dials_;
  std::vector<double> at_;
};

struct Gradient {
  /// Its `slopes` are per SI unit of each value. They are NaN where there is no derivative.
  Outcome outcome;
  std::vector<bool> differenced;  ///< For each measure.
};

/// The measures, with their derivatives from the linearised equations of each analysis. Where those
/// give none, they are extrapolated differences, whose error is estimated. @throws Cancelled
[[nodiscard]] Gradient take_gradient(const MeasurePlan& plan, const Member& member,
                                     const ProgressCallback& progress);

}  // namespace galvo
