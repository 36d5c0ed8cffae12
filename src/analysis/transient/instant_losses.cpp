#include "analysis/transient/instant_losses.hpp"

#include <cmath>
#include <set>

#include "lagrangian/origin.hpp"

namespace galvo {
namespace {

/// The error of an event's time leaves impulses of up to this share of all that passes.
constexpr double least_impulse_share = 1e-7;

}  // namespace

InstantLosses::InstantLosses(const Dae& dae) : dae_(dae) {
  std::set<PartId> read;
  for (const Signal& signal : network_of(dae).signals) {
    if (signal.type == Signal::Type::Loss) read.insert(signal.a);
  }
  for (std::uint32_t k = 1; k < dae.size() && !read.empty(); ++k) {
    const Unknown& what = dae.unknowns[k];
    if (what.of == Unknown::Of::Part && what.role == Unknown::Role::Variable &&
        what.variable == Variable::Through && read.contains(what.subject))
      flows_.push_back({k});
  }
}

void InstantLosses::add(std::span<const double> impulse_areas) {
  for (Flow& flow : flows_) flow.passed += std::abs(impulse_areas[flow.unknown]);
}

std::optional<Diagnostic> InstantLosses::doubt(std::span<const double> peaks,
                                               double duration) const {
  for (const auto [k, passed] : flows_) {
    if (passed <= least_impulse_share * peaks[k] * duration) continue;
    return dae_.about(k, Severity::Warning,
                      "galvo is not sure of the heat of " + dae_.labels->owner(dae_.unknowns[k]) +
                          ": it passes an impulse, and what is lost in that instant is left out",
                      "give it a small resistance, such as its 'on'");
  }
  return std::nullopt;
}

}  // namespace galvo
