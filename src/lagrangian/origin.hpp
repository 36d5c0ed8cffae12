#pragma once

#include "lagrangian/assemble.hpp"

namespace galvo {

/// The network that a DAE was assembled from, which must outlive it.
class Origin final : public Labels {
 public:
  Origin(const Network& model, AssemblyOptions how) : network(model), options(std::move(how)) {}

  [[nodiscard]] std::string owner(const Unknown& unknown) const override;
  [[nodiscard]] std::string variable(const Unknown& unknown) const override;
  [[nodiscard]] Diagnostic about(const Unknown& unknown, Severity severity, std::string message,
                                 std::string help) const override;
  /// The same model, assembled for another stage.
  [[nodiscard]] Dae at_stage(Stage stage) const;

  const Network& network;
  const AssemblyOptions options;
};

/// For a DAE that `assemble` made.
[[nodiscard]] inline const Origin& origin_of(const Dae& dae) {
  return dynamic_cast<const Origin&>(*dae.labels);
}
[[nodiscard]] inline const Network& network_of(const Dae& dae) { return origin_of(dae).network; }

}  // namespace galvo
