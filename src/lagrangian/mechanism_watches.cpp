#include "lagrangian/mechanism_watches.hpp"

#include <algorithm>

#include "lagrangian/origin.hpp"
#include "model/mechanism.hpp"

namespace galvo {

void add_gimbals(const Coordinates& basis, Instances& instances, Lowering& lowering,
                 DaeBuilder& builder) {
  Dae& dae = builder.dae;
  const Network& network = network_of(dae);
  if (!network.mechanism) return;
  for (const auto& [body, angle, nodes, shares, offset] : network.mechanism->gimbals) {
    Dae::Gimbal gimbal{{.of = Unknown::Of::Part, .subject = body}, nodes, {}, 0, shares, offset};
    for (std::size_t k = 0; k < 3; ++k) {
      const Combination speed = basis.between(nodes.at(k), ground);
      if (speed.size() == 1 && speed[0].minus == 0) gimbal.speeds.at(k) = speed[0].plus;
    }
    for (const Dae::Gap& gap : dae.gaps) {
      if (gap.a == nodes[1] && gap.b == ground) gimbal.middle = gap.unknown;
    }
    if (gimbal.middle == 0 || std::ranges::count(gimbal.speeds, 0U) > 0) {
      // No run can be taken past this one's pole, so only its middle angle is watched.
      lowering.set_owner(Unknown::Of::Part, body);
      const Expr middle = instances.place_signals(builder.pool[angle]);
      gimbal = {.body = gimbal.body,
                .speeds = {0, lowering.condition(apply(Op::Der, middle)), 0},
                .middle = lowering.condition(middle),
                .shares = {0, 1, 0}};
    }
    dae.gimbals.push_back(gimbal);
  }
}

void add_assumptions(Instances& instances, Lowering& lowering, DaeBuilder& builder) {
  const Network& network = network_of(builder.dae);
  if (!network.mechanism) return;
  auto& entries = builder.dae.assumptions.entries;
  MapBuilder margins(builder.dae.assumptions.margins, builder.pool, network.curves);
  for (const auto& [part, margin, failure, help] : network.mechanism->assumptions) {
    lowering.set_owner(Unknown::Of::Part, part);
    entries.push_back({part, failure, help});
    margins.add({{static_cast<std::uint32_t>(entries.size())}},
                lowering.for_output(instances.place_signals(builder.pool[margin])));
  }
}

}  // namespace galvo
