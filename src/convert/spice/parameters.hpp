#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "model/network.hpp"

namespace galvo::conversion {

/// The parameters that a deck can keep by name, so that a change to one reaches all its uses.
///
/// The netlist is bound again as a study binds it, with those parameters as symbols. One that
/// decides the structure, a corner of a waveform, an initial value or the card of a model stays a
/// number everywhere. One that is worked out from others is written out in those.
class DeckParameters {
 public:
  struct Parameter {
    std::string name;  ///< In full, as "S1.mass".
    double value = 0;
  };

  /// The model must outlive this.
  explicit DeckParameters(const Network& model);

  /// The same model, whose numbers are those that `number` knows.
  [[nodiscard]] const Network& network() const { return rebound_ ? *rebound_ : model_; }
  /// By the indices of their `Kind::Parameter` symbols.
  [[nodiscard]] const std::vector<Parameter>& all() const { return parameters_; }

  /// The network's number at `place`, as a formula in `pool`.
  [[nodiscard]] Expr number(std::size_t place, Pool& pool);
  /// `e` with each parameter's value.
  [[nodiscard]] Expr folded(Expr e) const;

 private:
  [[nodiscard]] bool bind(const std::vector<Parameter>& chosen);
  void freeze(PartId part, Expr shape);
  void freeze_unwritable();

  const Network& model_;
  std::unique_ptr<Network> rebound_;
  std::vector<Parameter> parameters_;
  std::vector<bool> frozen_;
  Pool pool_;
  std::map<std::size_t, std::uint32_t> formulas_;  // by place
};

}  // namespace galvo::conversion
