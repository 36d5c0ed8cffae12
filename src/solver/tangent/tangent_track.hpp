#pragma once

#include <array>
#include <optional>
#include <span>

#include "base/spool.hpp"
#include "solver/tangent/signal_tangent.hpp"

namespace galvo {

/// The tangent of one probe along a run, as a polynomial on each step. It is quickest to read in
/// the order of time.
class TangentTrack final : public SignalTangent {
 public:
  /// A polynomial is given by its values at the start of its step and at the four stages.
  static constexpr std::size_t nodes = 5;
  /// A step is a row of numbers: its start, its length, and 1 if it begins a stretch; and then a
  /// shift and a polynomial for the probe itself, and the same for each direction.
  static constexpr std::size_t heading = 3;
  static constexpr std::size_t entry = 1 + nodes;

  explicit TangentTrack(std::size_t directions);

  void append(std::span<const double> step) { steps_.append(step); }
  struct Impulse {
    double place = 0;
    Dual area;
    std::vector<double> shift;
  };
  void add_impulse(Impulse impulse) { impulses_.push_back(std::move(impulse)); }

  [[nodiscard]] std::vector<Side> sides(double place, bool with_rates) override;
  [[nodiscard]] std::vector<double> integral(const Dual& from, const Dual& to,
                                             const Integrand& integrand) override;
  [[nodiscard]] std::size_t directions() const override { return directions_; }

 private:
  struct Step;

  void seek(double place);
  bool advance();
  [[nodiscard]] Side side_of(const Step& step, double share) const;
  void add_step(const Step& step, double from, double to, const Integrand& integrand,
                std::vector<double>& sums) const;

  std::size_t directions_;
  Spool steps_;
  std::vector<Impulse> impulses_;
  // The step that is being read, and the one after it, which is empty at the end.
  std::optional<Spool::Reader> reader_;
  std::size_t unread_ = 0;
  std::vector<double> current_;
  std::vector<double> next_;
};

}  // namespace galvo
