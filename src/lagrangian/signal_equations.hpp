#pragma once

#include <cstddef>

#include "lagrangian/instances.hpp"
#include "lagrangian/lowering.hpp"
#include "lagrangian/steady_builder.hpp"

namespace galvo {

/// Gives an equation to each named signal that is an unknown, and a `Sampler` to each sampled one.
/// One that nothing reads has neither.
class SignalEquations {
 public:
  SignalEquations(Instances& instances, Lowering& lowering, SteadyBuilder& steady,
                  DaeBuilder& builder);

  /// For the signals that have been read since the last call. They belong to the owner that
  /// `Lowering` has now.
  void add_new();

  /// Once there are no more.
  void finish();

 private:
  void add_continuous(const Instances::Named& named);
  void add_sampled(const Instances::Named& named);

  const Network& network_;
  Instances& instances_;
  Lowering& lowering_;
  SteadyBuilder& steady_;
  DaeBuilder& builder_;
  MapBuilder sampling_;
  std::size_t added_ = 0;
};

}  // namespace galvo
