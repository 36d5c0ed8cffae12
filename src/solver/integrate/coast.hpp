#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "solver/integrate/stepper.hpp"

namespace galvo {

/// One step along the tangent, to the end of its stretch. It solves nothing on the way, and so can
/// pass a point at which the equations are singular.
class Coast : public Stepper {
 public:
  /// Corrects the tangent's value at a time, where the path is known to curve.
  using Bend = std::function<void(double, std::vector<double>&)>;

  explicit Coast(Bend bend) : bend_(std::move(bend)) {}

  void restart(const EvaluationContext& /*context*/, std::span<const double> y,
               std::span<const double> rates, double /*first_step*/, double stop) override {
    start_.assign(y.begin(), y.end());
    rates_.assign(rates.begin(), rates.end());
    end_ = start_;
    length_ = stop;
  }
  bool step(double /*longest*/, double /*sight*/) override {
    move(length_, end_);
    return true;
  }

  [[nodiscard]] double time() const override { return length_; }
  [[nodiscard]] bool stopped() const override { return true; }
  [[nodiscard]] std::span<const double> state() const override { return end_; }
  [[nodiscard]] std::span<const double> rates() override { return rates_; }
  [[nodiscard]] std::span<const double> interpolate(
      double time, std::span<const std::uint32_t> /*only*/) override {
    move(time, sample_);
    return sample_;
  }
  void trace(std::span<const std::uint32_t> unknowns, std::span<StepPolynomial> paths) override {
    for (std::size_t k = 0; k < paths.size(); ++k) {
      paths[k] = {.degree = 1, .centre = 0, .scale = 1};
      paths[k].coefficients[0] = start_[unknowns[k]];
      paths[k].coefficients[1] = rates_[unknowns[k]];
    }
  }
  [[nodiscard]] std::size_t culprit() const override { return 1; }
  [[nodiscard]] bool met_undefined() const override { return false; }

 private:
  void move(double time, std::vector<double>& y) const {
    y = start_;
    for (std::size_t k = 0; k < y.size(); ++k) y[k] += time * rates_[k];
    if (bend_) bend_(time, y);
  }

  Bend bend_;
  std::vector<double> start_;
  std::vector<double> rates_;
  std::vector<double> end_;
  std::vector<double> sample_;
  double length_ = 0;
};

}  // namespace galvo
