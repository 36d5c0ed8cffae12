#pragma once

// A model's named signals, as the blocks of a controller.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "graphics/schematic/diagram.hpp"

namespace galvo::drawing {

/// One signal, or all those of an instance.
struct SignalStep {
  std::string name;
  std::vector<std::string> lines;  ///< Its formula, or the name of its subcircuit.
  bool sampled = false;
  bool is_instance = false;
  /// What it reads, each with the step that gives it, if one does.
  std::map<std::string, std::optional<std::size_t>> inputs;
};

/// In the order of the file. @throws InputError if there are too many to draw.
[[nodiscard]] std::vector<SignalStep> signal_steps(const Network& network, bool open);

/// Draws them in rows below the picture. A block's arrow goes on into the next if that reads it.
/// Any other input comes down from its name.
void add_signals(Picture& picture, const Network& network, const Look& look);

}  // namespace galvo::drawing
