#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "galvo/simulate.hpp"

namespace galvo {

/// Finds the crests and the troughs of some signals between their samples. Three samples that turn
/// give a parabola, and where that is too coarse, another sample at its vertex gives a better one.
class CrestFinder {
 public:
  struct Point {
    double time = 0;
    double value = 0;
  };
  /// Three points of one signal, of which the middle one is the highest or the lowest.
  struct Crest {
    std::size_t signal = 0;
    std::array<Point, 3> points;
    int refinements = 0;

    [[nodiscard]] Point vertex() const;
    /// From the middle point to the farther of the others.
    [[nodiscard]] double drop() const;
    /// Closes in, if the point lies between the ends.
    void take(Point point);
  };
  /// Gives all the signals at a time.
  using Sampler = std::function<std::span<const double>(double)>;

  explicit CrestFinder(std::size_t signals) : trails_(signals) {}

  /// The next sample does not follow smoothly from the last.
  void restart() { length_ = 0; }
  /// Takes the next sample of each signal.
  void add(double time, std::span<const double> values);
  /// Those at the sample before the last, which may pass the signal's range so far. `sample` is
  /// valid from the time `from`.
  [[nodiscard]] const std::vector<Crest>& crests(
      const std::function<ProbeRange(std::size_t)>& range_of, double from, const Sampler& sample);

 private:
  std::vector<std::array<double, 2>> trails_;  // the last two values of each
  std::array<double, 2> times_{};
  int length_ = 0;
  std::vector<Crest> crests_;
};

}  // namespace galvo
