#include "lagrangian/passivity.hpp"

#include <algorithm>

namespace galvo {
namespace {

bool has_passive_laws(const Network& network, const Signature& signature) {
  if (signature.type->wiring == Wiring::Derived || signature.type->is(Behaviour::Transistor))
    return false;
  for (std::size_t k = 0; k < signature.shapes.size(); ++k) {
    const Role role = signature.type->attributes[k].role;
    const bool constant =
        signature.shapes[k] == absent || network.pool.index_of(signature.shapes[k], Kind::Slot);
    if (!constant && role != Role::Condition && !(role == Role::Drive && signature.inputs == 0))
      return false;
  }
  return true;
}

bool has_negative_value(const Network& network, PartId part) {
  const Signature& signature = network.signature(part);
  for (std::size_t k = 0; k < signature.shapes.size(); ++k) {
    const AttributeSpec& spec = signature.type->attributes[k];
    if (signature.shapes[k] == absent || spec.role != Role::Value || spec.signed_value) continue;
    const auto slot = network.pool.index_of(signature.shapes[k], Kind::Slot);
    if (slot && network.numbers_of(part)[*slot] < 0) return true;
  }
  return false;
}

}  // namespace

bool has_passive_parts(const Network& network) {
  // A signal that reads itself has modes of its own, which no energy holds back.
  if (!std::ranges::all_of(network.named, [](const NamedSignal& each) {
        return each.written_out || each.is_sampled();
      }))
    return false;
  for (PartId part = 0; part < network.part_count(); ++part) {
    if (has_negative_value(network, part)) return false;
  }
  return std::ranges::all_of(
      network.signatures, [&](const Signature& each) { return has_passive_laws(network, each); });
}

}  // namespace galvo
