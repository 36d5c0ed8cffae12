#pragma once

#include "netlist/spice/writer.hpp"

namespace galvo::spice {

/// Writes Xyce's `.sampling` or `.embeddedsampling` as a step that counts the samples, each of
/// which takes fresh draws. Returns the outputs that its options list.
/// @throws ParseError, before anything is written.
[[nodiscard]] std::vector<Excerpt> write_sampling(Excerpt keyword, Cursor& card, Writer& writer);

}  // namespace galvo::spice
