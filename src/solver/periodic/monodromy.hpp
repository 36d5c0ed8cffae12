#pragma once

#include <Eigen/Core>
#include <complex>
#include <vector>

namespace galvo {

/// The derivative M of a period's end by its start, in states that are scaled to their sizes, and
/// the steps towards a fixed point that it gives.
///
/// A multiplier of 1 belongs to a sum of states that nothing restores, such as a trapped charge. A
/// step leaves such a sum as it is, as a long run would.
class Monodromy {
 public:
  struct Structure {
    std::size_t followers = 0;  ///< How many of the last states affect no other.
    std::size_t loops = 0;      ///< How many sums among the rest are known not to be restored.
    double resolution = 0;  ///< Any other that is restored by less than this in a period is not.
  };
  Monodromy(const Eigen::MatrixXd& matrix, const Structure& structure);

  /// The change in the start that `periods` periods would make, by one backward Euler step of the
  /// map, if the first makes the change `gain`. For infinitely many, it is Newton's step.
  [[nodiscard]] Eigen::VectorXd step(const Eigen::VectorXd& gain, double periods = HUGE_VAL) const;
  /// The part of `gain` that no step can take away, among the states that are no followers.
  [[nodiscard]] Eigen::VectorXd drift(const Eigen::VectorXd& gain) const;

  /// The largest first, without those of the followers and of the sums that are not restored.
  [[nodiscard]] const std::vector<std::complex<double>>& multipliers() const {
    return multipliers_;
  }
  /// A basis of the motions that nothing restores, in columns.
  [[nodiscard]] const Eigen::MatrixXd& neutral() const { return neutral_; }

 private:
  void find_neutral(const Structure& structure);
  [[nodiscard]] Eigen::VectorXd solve(const Eigen::VectorXd& gain, double shift) const;

  Eigen::MatrixXd decay_;      // I - M, for the states that are no followers
  Eigen::MatrixXd following_;  // what the followers gain from those
  Eigen::MatrixXd neutral_;
  Eigen::MatrixXd projector_;  // onto those motions, along the others
  std::vector<std::complex<double>> multipliers_;
};

}  // namespace galvo
